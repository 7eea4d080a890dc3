// The stencil skeleton: each row is its two ends, which follow the boundary rule, and an interior that needs none.
//
// K has rank, axes(Axis*), outputs(), prefetch(position), and ends, interior and rim, each (indices, first, n, out)
// along the last axis. `rim` is for the rows that are near the boundary of another axis.
// Its one parallel loop is over tiles, which cpu/rounds.cpp relies on.
#pragma once

#include "output.hpp"

namespace accel::cpu {

struct Axis {
  i64 extent, before, after;
};

template <class K, class Columns>
ACCEL_FN void fill_row(const K& k, const Axis* axes, const i64* at, i64 n, const Columns& tile, u64 done) {
  const Columns out = tile.from(done);
  constexpr i64 last = K::rank - 1, vector = K::vector;
  bool inside = true;
  for (i64 axis = 0; axis < last; ++axis) {
    inside &= at[axis] >= axes[axis].before && at[axis] < axes[axis].extent - axes[axis].after;
  }
  const i64 first = at[last];
  if constexpr (last > 0) {
    if (!inside) return k.rim(at, first, n, out);
  }
  const i64 begin = min(max(axes[last].before - first, i64(0)), n);
  const i64 end = min(max(axes[last].extent - axes[last].after - first, begin), n);
  // Both sides share one call, as small functions are inlined.
  ACCEL_SCALAR
  for (i64 from = 0, to = begin, side = 0; side < 2; from = end, to = n, ++side) {
    if (from < to) k.ends(at, first + from, to - from, out.from(from));
  }
  // The middle is stored in aligned vectors. One more at each side overlaps it, which is quicker than scalar steps.
  const bool is_long = end - begin >= 2 * vector;
  const i64 start = is_long ? begin + i64((0 - (done + begin)) % vector) : begin;
  if (begin < end) k.interior(at, first + start, is_long ? (end - start) & -vector : end - start, out.from(start));
  ACCEL_SCALAR
  for (i64 from = begin, side = 0; is_long && side < 2; from = end - vector, ++side) {
    if ((done + from) % vector != 0) k.interior(at, first + from, vector, out.from(from));
  }
}

template <class K>
ACCEL_FN void run_stencil(const K& k) {
  constexpr i64 last = K::rank - 1;
  Axis axes[K::rank];
  k.axes(axes);
  i64 size = 1, furthest_tap = 0;
  for (const Axis& axis : axes) {
    size *= axis.extent;
    furthest_tap = furthest_tap * axis.extent + min(axis.after, axis.extent);
  }
  // The work at the ends of short rows keeps the processor from reading ahead by itself.
  const bool prefetches = axes[last].extent < K::tile && K::Result::bytes_for(size) > k.host.cache_bytes;
  write_all(k, size, false, [&](i64 first, i64 n, const auto& out) {
    i64 at[K::rank];
    at[0] = first;
    for (i64 axis = last; axis > 0; --axis) {
      at[axis] = at[0] % axes[axis].extent;
      at[0] /= axes[axis].extent;
    }
    for (i64 done = 0; done < n;) {
      const i64 count = min(n - done, axes[last].extent - at[last]);
      if (prefetches) prefetch_range(k, first + done + furthest_tap + 2 * K::tile, count);
      fill_row(k, axes, at, count, out, done);
      done += count;
      at[last] += count;
      for (i64 axis = last; axis > 0 && at[axis] == axes[axis].extent; --axis) {
        at[axis] = 0;
        ++at[axis - 1];
      }
    }
  });
}

}  // namespace accel::cpu
