// How a warp finds its segments. Elements and the ends of segments, merged in order, form a path that is cut into equal
// stretches, one for each warp.
//
// The offsets may be anything, unchecked or in a run that has failed, and must still cause no overrun and no endless
// wait.
#pragma once

#include "vectors.cuh"

template <class Offset>
struct SegmentPath {
  const Offset* offsets;
  i64 count;
  i64 size;

  /// An offset that is out of range stays so, but cannot make a sum overflow.
  ACCEL_DEVICE i64 start(i64 segment) const {
    const i64 offset = i64(offsets[segment]);
    return sizeof(Offset) < 8 ? offset : i64(lesser(u64(offset), u64(size) + 1));
  }
  ACCEL_DEVICE i64 length() const { return size + count; }

  /// How many segments end within the path's first `steps`. Each half of a warp makes a search of its own.
  ACCEL_DEVICE i64 ended_within(i64 steps) const {
    constexpr int ways = warp_size / 2;
    i64 low = greater(steps - size, i64(0));
    i64 high = lesser(steps, count);
    while (warp_any(low < high)) {
      const i64 gap = divide_up(high - low, i64(ways));
      const i64 probe = low + (lane_index() % ways + 1) * gap - 1;
      const bool ended = low < high && probe < high && start(probe + 1) + probe < steps;
      const int passed = first_lane(~(ballot(ended) >> (lane_index() & ways) & 0xffff));
      low += passed * gap;
      if (gap > 0) high = lesser(high, low + gap - 1);
    }
    return low;
  }
};

/// A stretch of elements, counted from `origin`, and a window on the segments that end in it: one for each lane. The
/// window moves by whole cache lines, and each offset is loaded once, before it is needed.
template <class Path>
class SegmentWindow {
 public:
  /// The stretch ends at `end`. Segments first_segment..end_segment end in it.
  ACCEL_DEVICE SegmentWindow(const Path& path, i64 origin, int end, i64 first_segment, i64 end_segment)
      : path_(path),
        origin_(origin),
        end_(end),
        end_segment_(end_segment),
        first_(first_segment & -warp_size),
        done_(int(first_segment - first_)),
        from_(mine() <= path.count ? relative(path.start(mine())) : end + 1),
        to_(end_after(0)),
        next_to_(end_after(1)) {}

  ACCEL_DEVICE i64 mine() const { return first_ + lane_index(); }
  ACCEL_DEVICE int from() const { return from_; }
  /// Past the stretch if the segment does not end in it.
  ACCEL_DEVICE int to() const { return to_; }
  /// The lanes whose segments have ended.
  ACCEL_DEVICE int done() const { return done_; }

  /// Ends the segments that reach no further than `stop`, and returns whether this lane's is one of them.
  ACCEL_DEVICE bool end_by(int stop) {
    const bool was_open = lane_index() >= done_;
    const u32 open = ballot(was_open && to_ > stop);
    has_fallen_ |= was_open && to_ < greater(from_, 0);
    done_ = open == 0 ? warp_size : first_lane(open);
    return was_open && lane_index() < done_;
  }

  /// At the end of the stretch: whether all its segments ended there, and none before it began. If that holds for every
  /// stretch, the offsets rise.
  ACCEL_DEVICE bool was_orderly() const { return !warp_any(has_fallen_) && first_ + done_ >= end_segment_; }

  ACCEL_DEVICE void advance() {
    first_ += warp_size;
    done_ = 0;
    from_ = shuffle(lane_index() == warp_size - 1 ? to_ : next_to_, (lane_index() + warp_size - 1) % warp_size);
    to_ = next_to_;
    next_to_ = end_after(1);
  }

  /// Calls mark(end) for the ends from this window on, until one is at `stop` or after.
  template <class Mark>
  ACCEL_DEVICE void mark_ends(int stop, Mark mark) const {
    mark(to_);
    if (!warp_all(to_ < stop)) return;
    mark(next_to_);
    constexpr int batch = 4;
    for (int ahead = 2, last = next_to_; warp_all(last < stop); ahead += batch) {
      int ends[batch];
      ACCEL_UNROLL for (int k = 0; k < batch; ++k) ends[k] = end_after(ahead + k);
      const i64 later = first_ + (ahead + 8) * i64(warp_size) + lane_index() * batch;
      if (later < end_segment_) prefetch_l2(path_.offsets + later);
      ACCEL_UNROLL for (int k = 0; k < batch; ++k) mark(ends[k]);
      last = ends[batch - 1];
    }
  }

 private:
  ACCEL_DEVICE int relative(i64 element) const {
    return int(lesser<i64>(greater<i64>(element - origin_, -1), end_ + 1));
  }

  ACCEL_DEVICE int end_after(int windows) const {
    const i64 segment = mine() + windows * i64(warp_size);
    return segment < end_segment_ ? relative(path_.start(segment + 1)) : end_ + 1;
  }

  const Path& path_;
  i64 origin_;
  int end_;
  i64 end_segment_, first_;
  int done_, from_, to_, next_to_;
  bool has_fallen_ = false;
};
