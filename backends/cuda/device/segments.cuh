// Folds of segments, balanced whatever their lengths. A warp scans the elements of its stretch a chunk at a time and
// picks out the totals where segments end. A segment that began earlier also needs what the warps before had left over.
#pragma once

#include "look_back.cuh"
#include "segment_paths.cuh"
#include "warp_scan.cuh"

/// For offsets that have been checked before.
struct NoCheck {
  static ACCEL_DEVICE void at(const Parameters&, Faults&, i64) {}
};

/// A pass that only checks `count` offsets.
template <class Check, int threads, int depth>
ACCEL_DEVICE void check_offsets(const Parameters& a, Faults& faults, i64 count) {
  const i64 first = block_index() * (threads * depth) + thread_index();
  const auto check = [&](Faults& notes, int u) { Check::at(a, notes, lesser(first + u * threads, count - 1)); };
  if (!faults.would_fail([&](Faults& notes) { ACCEL_UNROLL for (int u = 0; u < depth; ++u) check(notes, u); })) return;
  ACCEL_NO_UNROLL for (int u = 0; u < depth; ++u) check(faults, u);
}

/// `Check` is run on the first offset, the last, and those of any stretch that finds something amiss.
template <class Elements, class Op, class Results, class Outputs, class Check, class Path, int threads, int depth>
class SegmentFold {
 public:
  using Value = typename Op::Value;

  /// `leftovers` are zeros, one for each warp. With `clears`, they are zeros again afterwards. It uses two `counters`.
  static ACCEL_DEVICE void run(const Parameters& a, Faults& faults, const Path& path, int stretch, int ahead,
                               u32* counters, Status<Value>* leftovers, bool clears) {
    fold_stretch(a, faults, path, stretch, ahead, take_ticket(counters) * warps + warp_index(), leftovers);
    if (!clears || !arrives_last(counters + 1, int(grid_blocks()))) return;
    for (int k = thread_index(); k < grid_blocks() * warps; k += threads) leftovers[k] = {};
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

  static ACCEL_DEVICE void fold_stretch(const Parameters& a, Faults& faults, const Path& path, int stretch, int ahead,
                                        i64 number, Status<Value>* leftovers) {
    if (number * stretch >= path.length()) return;
    const i64 steps = lesser((number + lane_index() / (warp_size / 2)) * stretch, path.length());
    const i64 ended = path.ended_within(steps), element = steps - ended;
    const i64 first_segment = shuffle(ended, 0), end_segment = shuffle(ended, warp_size - 1);
    // Chunks keep to cache lines: a load that straddled one more would be one more request of L2.
    const i64 origin = shuffle(element, 0) & -step;
    const int begin = int(shuffle(element, 0) - origin);
    const int end = int(lesser<i64>(greater<i64>(shuffle(element, warp_size - 1) - origin, 0), begin + stretch));

    // The first segment waits until the end if it began earlier.
    const i64 first_start = path.start(first_segment);
    const bool inherits = first_segment < end_segment && first_start < origin + begin;
    SegmentWindow window(path, origin, end, first_segment, end_segment);
    Value carry{}, total{}, own{};
    const auto store_window = [&] {
      if (lane_index() >= window.done() || window.mine() < first_segment) return;
      if (inherits && window.mine() == first_segment) {
        own = total;
      } else {
        store_element<Outputs>(a, window.mine(), Results::at(a, faults, window.mine(), total));
      }
    };
    for (int base = 0;; base += chunk) {
      const int stop = lesser(end, base + chunk), first = greater(base, begin);
      Scanned scanned{};
      if (stop > first) {
        const i64 later = origin + base + ahead * chunk + lane_index() * width * vectors_in_line;
        const bool prefetches =
            ahead > 0 && lane_index() * width * vectors_in_line < chunk && later + width <= path.size;
        scanned = scan_chunk(a, faults, window, origin, begin, base, stop - base, prefetches ? later : -1, carry);
        carry = total_at(a, faults, scanned, stop - base - 1);
      }
      for (;; window.advance()) {
        const bool ends = window.end_by(stop);
        const bool filled = ends && window.to() > greater(window.from(), first);
        const Value found = total_at(a, faults, scanned, filled ? window.to() - base - 1 : -1);
        if (ends) total = found;
        if (window.done() < warp_size) break;
        store_window();
      }
      if (stop >= end) break;
    }
    store_window();

    if (number == 0 && lane_index() < 2) Check::at(a, faults, lane_index() * path.count);
    if (!window.was_orderly()) {
      // The run fails. Later kernels still go on, so they are left no result that was never written.
      ACCEL_NO_UNROLL for (i64 k = first_segment + lane_index(); k < end_segment; k += warp_size) {
        Check::at(a, faults, k + 1);
        store_element<Outputs>(a, k, typename Results::Result{});
      }
    }
    faults.publish();
    if (lane_index() == 0 && (number + 1) * stretch < path.length()) leftovers[number].post(Posted::aggregate, carry);
    if (!inherits) return;
    own = shuffle(own, int(first_segment % warp_size));
    total =
        inherit(a, faults, leftovers, lesser(greater<i64>(first_start + first_segment, 0) / stretch, number), number);
    if (lane_index() != 0) return;
    if (path.start(first_segment + 1) > origin + begin) total = Op::at(a, faults, total, own);
    store_element<Outputs>(a, first_segment, Results::at(a, faults, first_segment, total));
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

  /// A bit for each of this lane's elements that follows the end of a segment.
  static ACCEL_DEVICE Heads find_heads(const SegmentWindow<Path>& window, int base, int count) {
    ACCEL_SHARED(all_marks, u32[warps][each]);
    u32* marks = all_marks[warp_index()];
    sync_warp();
    for (int k = lane_index(); k < each; k += warp_size) marks[k] = 0;
    sync_warp();
    window.mark_ends(base + count, [&](int end) {
      const u32 at = end - base;
      if (at < u32(count)) atomic_or(marks + at / 32, 1u << at % 32);
    });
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

  /// Scans `count` elements from `base`, of which those before `begin` belong to another warp. It prefetches `later`.
  static ACCEL_DEVICE Scanned scan_chunk(const Parameters& a, Faults& faults, const SegmentWindow<Path>& window,
                                         i64 origin, int begin, int base, int count, i64 later, const Value& carry) {
    const int offset = lane_index() * width;
    Vector<Reads> vectors[depth];
    load_vectors(a, 0, origin + base, offset, step, count, vectors);
    if (later >= 0) Reads::prefetch(a, 0, later);

    const int first = lane_index() * each;
    const bool continues = greater(shuffle(window.from(), window.done()), begin) < base;
    Heads heads = find_heads(window, base, count);
    if (!continues) heads |= heads_below(greater(begin - base, 0) + 1 - first);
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
