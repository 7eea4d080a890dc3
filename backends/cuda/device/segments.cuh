// Folds of segments, balanced whatever their lengths. Elements and the ends of segments, merged in order, form a path
// that is cut into equal stretches, one for each warp. A warp scans its elements a chunk at a time and picks out the
// totals where segments end. A segment that began earlier also needs what the warps before had left over.
//
// In a run that has failed the offsets may be in any order, and must still cause no overrun and no endless wait.
#pragma once

#include "look_back.cuh"
#include "warp_scan.cuh"

struct Segments {
  const i64* offsets;
  i64 count;
  i64 size;

  /// How many segments end within the path's first `steps`. Each half of a warp makes a search of its own.
  ACCEL_DEVICE i64 ended_within(i64 steps) const {
    constexpr int ways = warp_size / 2;
    i64 low = greater(steps - size, i64(0));
    i64 high = lesser(steps, count);
    while (warp_any(low < high)) {
      const i64 gap = divide_up(high - low, i64(ways));
      const i64 probe = low + (lane_index() % ways + 1) * gap - 1;
      const bool ended = low < high && probe < high && offsets[probe + 1] + probe < steps;
      const int passed = first_lane(~(ballot(ended) >> (lane_index() & ways) & 0xffff));
      low += passed * gap;
      if (gap > 0) high = lesser(high, low + gap - 1);
    }
    return low;
  }
};

template <class Elements, class Op, class Results, class Outputs, int threads, int depth>
class SegmentFold {
 public:
  using Value = typename Op::Value;

  static ACCEL_DEVICE void run(const Parameters& a, Faults& faults, const Segments& segments, i64 stretch, int ahead,
                               u32* counter, Status<Value>* leftovers) {
    const i64 number = take_ticket(counter) * warps + warp_index();
    const i64 path = segments.size + segments.count;
    if (number * stretch >= path) return;
    const i64 steps = lesser((number + lane_index() / (warp_size / 2)) * stretch, path);
    const i64 ended = segments.ended_within(steps);
    const i64 first_segment = shuffle(ended, 0), end_segment = shuffle(ended, warp_size - 1);
    const i64 begin = shuffle(steps - ended, 0), end = shuffle(steps - ended, warp_size - 1);

    // The first segment waits until the end if it began earlier.
    const i64 first_start = segments.offsets[first_segment];
    const bool inherits = first_segment < end_segment && first_start < begin;
    Value carry{}, own{};
    i64 segment = first_segment;
    for (i64 base = begin & -width;; base += chunk) {
      const i64 stop = lesser(end, base + chunk);
      Scanned scanned{};
      if (stop > greater(base, begin)) {
        scanned = scan_chunk(a, faults, segments, segment, end_segment, begin, base, int(stop - base), ahead, carry);
        carry = total_at(a, faults, scanned, int(stop - base) - 1);
      }
      for (int done = warp_size; done == warp_size; segment += done) {
        const i64 mine = segment + lane_index();
        const i64 from = mine < end_segment ? segments.offsets[mine] : 0;
        const i64 to = mine < end_segment ? segments.offsets[mine + 1] : stop + 1;
        done = leading_lanes(to <= stop);
        const bool filled = lane_index() < done && to > greater(from, greater(base, begin));
        Value total = total_at(a, faults, scanned, filled ? int(to - base) - 1 : -1);
        if (inherits && mine == first_segment) {
          own = total;
        } else if (lane_index() < done) {
          store_element<Outputs>(a, mine, Results::at(a, faults, mine, total));
        }
      }
      if (stop >= end) break;
    }

    faults.publish();
    if (lane_index() == 0 && (number + 1) * stretch < path) leftovers[number].post(Posted::aggregate, carry);
    if (!inherits) return;
    Value total = inherit(a, faults, leftovers, lesser((first_start + first_segment) / stretch, number), number);
    if (lane_index() != 0) return;
    if (segments.offsets[first_segment + 1] > begin) total = Op::at(a, faults, total, own);
    store_element<Outputs>(a, first_segment, Results::at(a, faults, first_segment, total));
  }

 private:
  using Reads = typename Elements::Reads;
  static constexpr int warps = threads / warp_size;
  static constexpr int width = Reads::width;
  static constexpr int step = warp_size * width;
  static constexpr int each = depth * width;  ///< A lane scans this many consecutive elements of a chunk by itself.
  static constexpr int chunk = warp_size * each;
  using Heads = Flags<each>;

  /// What a lane knows of a chunk. The scan of its own elements is on the stage.
  struct Scanned {
    Value before;    ///< The total of the run that reaches its first element.
    int first_head;  ///< `before` counts for the elements before this one.
    Value through;   ///< The total of the run that reaches its last element.
  };

  static ACCEL_DEVICE int leading_lanes(bool flag) {
    const u32 others = ballot(!flag);
    return others == 0 ? warp_size : first_lane(others);
  }

  /// Where an element of the chunk is in shared memory. Padding keeps the lanes' elements in different banks.
  static ACCEL_DEVICE Value* stage(u32 offset) {
    constexpr int bytes = each * sizeof(Value);
    ACCEL_SHARED(stages, u8[warps][warp_size][bytes % 32 == 0 ? bytes + 16 : bytes]);
    return reinterpret_cast<Value*>(stages[warp_index()][offset / each]) + offset % each;
  }

  /// The scan at an offset into the chunk, or zeros for -1.
  static ACCEL_DEVICE Value total_at(const Parameters& a, Faults& faults, const Scanned& scanned, int offset) {
    const int owner = greater(offset, 0) / each;
    // With one element for each lane there is no stage, which lets values be of any size.
    if constexpr (each == 1) {
      const Value total = shuffle(scanned.through, owner);
      return offset < 0 ? Value{} : total;
    } else {
      const Value before = shuffle(scanned.before, owner);
      const int first_head = shuffle(scanned.first_head, owner);
      if (offset < 0) return Value{};
      const Value own = *stage(offset);
      return offset - owner * each < first_head ? Op::at(a, faults, before, own) : own;
    }
  }

  /// Marks the ends of `windows` segments for each lane, and returns whether all are within the chunk.
  template <int windows>
  static ACCEL_DEVICE bool mark_ends(const Segments& segments, i64 segment, i64 end_segment, i64 base, int count,
                                     u32* marks) {
    i64 ends[windows];
    ACCEL_UNROLL for (int w = 0; w < windows; ++w) {
      const i64 mine = segment + lane_index() + w * warp_size;
      ends[w] = mine < end_segment ? segments.offsets[mine + 1] - base : count;
    }
    const i64 later = segment + (8 * warp_size + lane_index() * windows);
    if (later < end_segment) prefetch_l2(segments.offsets + later);
    ACCEL_UNROLL for (int w = 0; w < windows; ++w) {
      if (u64(ends[w]) < u64(count)) atomic_or(marks + u32(ends[w]) / 32, 1u << u32(ends[w]) % 32);
    }
    return warp_all(ends[windows - 1] < count);
  }

  /// A bit for each of this lane's elements that follows the end of a segment.
  static ACCEL_DEVICE Heads find_heads(const Segments& segments, i64 segment, i64 end_segment, i64 base, int count) {
    constexpr int windows = 4;
    ACCEL_SHARED(all_marks, u32[warps][each]);
    u32* marks = all_marks[warp_index()];
    sync_warp();
    for (int k = lane_index(); k < each; k += warp_size) marks[k] = 0;
    sync_warp();
    if (mark_ends<1>(segments, segment, end_segment, base, count, marks)) {
      segment += warp_size;
      while (mark_ends<windows>(segments, segment, end_segment, base, count, marks)) segment += windows * warp_size;
    }
    sync_warp();
    const u32 at = lane_index() * each;
    if constexpr (each > 32) return Heads(marks[at / 32 + 1]) << (each / 2) | marks[at / 32];
    return marks[at / 32] >> at % 32 & heads_below(each);
  }

  static ACCEL_DEVICE Heads heads_below(int count) {
    return count <= 0 ? 0 : ~Heads(0) >> (8 * int(sizeof(Heads)) - lesser(count, each));
  }

  static ACCEL_DEVICE Pack<Value, width> evaluate(const Parameters& a, Faults& faults, const Vector<Reads>& vector) {
    Pack<Value, width> pack;
    ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = Elements::at(a, faults, vector, k);
    return pack;
  }

  /// Scans `count` elements from `base`, of which those before `begin` belong to another warp.
  static ACCEL_DEVICE Scanned scan_chunk(const Parameters& a, Faults& faults, const Segments& segments, i64 segment,
                                         i64 end_segment, i64 begin, i64 base, int count, int ahead,
                                         const Value& carry) {
    const int offset = lane_index() * width;
    Vector<Reads> vectors[depth];
    load_vectors(a, 0, base, offset, step, count, vectors);
    const i64 later = base + ahead * chunk + offset * vectors_in_line;
    if (ahead > 0 && offset * vectors_in_line < chunk && later + width <= segments.size) Reads::prefetch(a, 0, later);

    const int first = lane_index() * each;
    const bool continues = greater(segments.offsets[segment], begin) < base;
    Heads heads = find_heads(segments, segment, end_segment, base, count);
    if (!continues) heads |= heads_below(int(greater(begin - base, i64(0))) + 1 - first);
    if (!Op::harmless) heads |= heads_below(each) & ~heads_below(count - first);

    // Memory wants the lanes' vectors interleaved, and the scan wants them consecutive.
    Pack<Value, width> packs[depth];
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) packs[u] = evaluate(a, faults, vectors[u]);
    if constexpr (depth > 1) {
      ACCEL_UNROLL for (int u = 0; u < depth; ++u) store_pack<Access::aligned>(stage(offset + u * step), packs[u]);
      sync_warp();
    }
    faults.publish();
    Value total{};
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      Held<Value, width> staged;
      if constexpr (depth > 1) staged.template load<Access::aligned, 1>(stage(first) + u * width);
      Pack<Value, width> pack;
      ACCEL_UNROLL for (int k = 0; k < width; ++k) {
        const int at = u * width + k;
        Value element = packs[0].lanes[k];
        if constexpr (depth > 1) element = staged[k];
        const bool extends = at > 0 && (heads >> at & 1) == 0;
        total = extends || Op::harmless ? choose(extends, Op::at(a, faults, total, element), element) : element;
        pack.lanes[k] = total;
      }
      if constexpr (each > 1) store_pack<Access::aligned>(stage(first) + u * width, pack);
    }

    const u32 with_heads = ballot(heads != 0);
    total = scan_lanes<Op>(a, faults, total, reach_of(with_heads));
    if ((with_heads & lanes_so_far()) == 0) total = Op::at(a, faults, carry, total);
    const Value below = shuffle_up(total, 1);
    const Heads leading = ~heads & (heads - 1);
    sync_warp();
    return {choose(lane_index() == 0, carry, below), count_lanes(u32(leading)) + count_lanes(u32(u64(leading) >> 32)),
            total};
  }

  /// The total of what warps from..to had left over, in the first lane.
  static ACCEL_DEVICE Value inherit(const Parameters& a, Faults& faults, const Status<Value>* leftovers, i64 from,
                                    i64 to) {
    constexpr int group = sizeof(Value) <= 16 ? 4 : 1;
    Value total{};
    for (i64 base = from; base < to; base += warp_size * group) {
      const int count = int(lesser(to - base, i64(warp_size * group)));
      const int offset = lane_index() * group;
      Value values[group] = {};
      for (bool ready = false; !warp_all(ready); spin_pause()) {
        ready = true;
        ACCEL_UNROLL for (int k = 0; k < group; ++k) {
          ready &= leftovers[base + lesser(offset + k, count - 1)].peek(values[k]) != Posted::nothing;
        }
      }
      ACCEL_UNROLL for (int k = 1; k < group; ++k) {
        if (offset + k < count) values[0] = Op::at(a, faults, values[0], values[k]);
      }
      const Value part = reduce_lanes<Op>(a, faults, values[0], warp_size, divide_up(count, group));
      if (lane_index() == 0) total = base == from ? part : Op::at(a, faults, total, part);
    }
    return total;
  }
};
