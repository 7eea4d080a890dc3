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

  static ACCEL_DEVICE void run(const Parameters& a, Faults& faults, const Segments& segments, i64 stretch, u32* counter,
                               Status<Value>* leftovers) {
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
      Value scanned{};
      if (stop > greater(base, begin)) {
        scanned = scan_chunk(a, faults, segments, segment, end_segment, begin, base, int(stop - base), carry);
        carry = total_at(scanned, int(stop - base) - 1);
      }
      for (int done = warp_size; done == warp_size; segment += done) {
        const i64 mine = segment + lane_index();
        const i64 from = mine < end_segment ? segments.offsets[mine] : 0;
        const i64 to = mine < end_segment ? segments.offsets[mine + 1] : stop + 1;
        done = leading_lanes(to <= stop);
        const bool filled = lane_index() < done && to > greater(from, greater(base, begin));
        Value total = total_at(scanned, filled ? int(to - base) - 1 : -1);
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
  static constexpr int chunk = depth * step;
  /// With one element for each lane, the scan stays in registers; that lets values be of any size.
  static constexpr bool is_staged = chunk > warp_size;

  static ACCEL_DEVICE int leading_lanes(bool flag) {
    const u32 others = ballot(!flag);
    return others == 0 ? warp_size : first_lane(others);
  }

  static ACCEL_DEVICE Value* stage() {
    ACCEL_SHARED(stages, Value[warps][chunk]);
    return stages[warp_index()];
  }

  /// The scan at an offset into the chunk, or zeros for -1.
  static ACCEL_DEVICE Value total_at(const Value& scanned, int offset) {
    if constexpr (is_staged) {
      return offset < 0 ? Value{} : stage()[offset];
    } else {
      const Value total = shuffle(scanned, greater(offset, 0));
      return offset < 0 ? Value{} : total;
    }
  }

  /// A bit for each of this lane's elements that follows the end of a segment.
  static ACCEL_DEVICE u32 find_heads(const Segments& segments, i64 segment, i64 end_segment, i64 base, int count) {
    ACCEL_SHARED(all_marks, u32[warps][depth * width]);
    u32* marks = all_marks[warp_index()];
    sync_warp();
    for (int k = lane_index(); k < depth * width; k += warp_size) marks[k] = 0;
    sync_warp();
    for (bool more = true; more; segment += warp_size) {
      const i64 mine = segment + lane_index();
      const i64 at = mine < end_segment ? segments.offsets[mine + 1] - base : count;
      if (mine + 4 * warp_size < end_segment) prefetch_l2(segments.offsets + mine + 4 * warp_size);
      if (at >= 0 && at < count) atomic_or(marks + int(at) / 32, 1u << int(at) % 32);
      more = warp_all(at < count);
    }
    sync_warp();
    u32 heads = 0;
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      const u32 at = u * step + lane_index() * width;
      heads |= (marks[at / 32] >> at % 32 & lanes_from<width>(0)) << u * width;
    }
    return heads;
  }

  /// Scans `count` elements from `base`, of which those before `begin` belong to another warp.
  static ACCEL_DEVICE Value scan_chunk(const Parameters& a, Faults& faults, const Segments& segments, i64 segment,
                                       i64 end_segment, i64 begin, i64 base, int count, const Value& carry) {
    const int offset = lane_index() * width;
    Vector<Reads> vectors[depth];
    load_vectors(a, 0, base, offset, step, count, vectors);
    const i64 later = base + 2 * chunk + offset * vectors_in_line;
    if (offset * vectors_in_line < chunk && later + width <= segments.size) Reads::prefetch(a, 0, later);

    const bool continues = greater(segments.offsets[segment], begin) < base;
    WarpScan<Op, depth, width, true> scan;
    scan.heads = find_heads(segments, segment, end_segment, base, count);
    if (begin >= base) scan.heads |= lanes_from<width>(0) & ~lanes_from<width>(int(begin - base) + 1 - offset);
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      if (!Op::harmless) scan.heads |= lanes_from<width>(count - offset - u * step) << u * width;
      ACCEL_UNROLL for (int k = 0; k < width; ++k)
          scan.items.set(u * width + k, Elements::at(a, faults, vectors[u], k));
    }
    faults.publish();
    scan.survey(a, faults);

    Pack<Value, width> inclusive;
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      Value preceding[width];
      scan.finish(a, faults, u, carry, continues, inclusive.lanes, preceding);
      if constexpr (is_staged) store_pack<Access::aligned>(stage() + offset + u * step, inclusive);
    }
    sync_warp();
    return inclusive.lanes[0];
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
