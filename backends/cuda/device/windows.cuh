// The values around a patch of cells, held in registers.
//
// A Patch has planes, rows and width, its extents on the three innermost axes, and access. The generated Windows has
// each(a, f), which calls f(window, input), and taps(z, y, x), the values that the patch's cell reads from them.
#pragma once

#include "vectors.cuh"

/// What a patch needs of an input that is read at offsets z0..z1, y0..y1 and x0..x1.
template <class T, class Patch, int z0, int z1, int y0, int y1, int x0, int x1>
struct Window {
  static constexpr int width = Patch::width, length = width + x1 - x0;

  T cells[Patch::planes + z1 - z0][Patch::rows + y1 - y0][length];

  ACCEL_DEVICE T at(int z, int y, int x) const { return cells[z - z0][y - y0][x - x0]; }

  /// Loads the lines that row (z, y) of the patch is the first to need. The compiler drops those that no cell reads.
  ACCEL_DEVICE void advance(const T* corner, i64 plane_stride, i64 row_stride, int z, int y) {
    ACCEL_UNROLL for (int dz = z0; dz <= z1; ++dz) {
      ACCEL_UNROLL for (int dy = y0; dy <= y1; ++dy) {
        if ((z > 0 && dz < z1) || (y > 0 && dy < y1)) continue;
        load_from<x0>(cells[z + dz - z0][y + dy - y0], corner + (z + dz) * plane_stride + (y + dy) * row_stride);
      }
    }
  }

 private:
  /// The narrowest aligned piece that holds all that is wanted of the vector in which `x` lies.
  static ACCEL_DEVICE constexpr int piece_at(int x) {
    const int last = lesser(x | (width - 1), x0 + length - 1);
    int piece = 1;
    while ((x & -piece) != (last & -piece)) piece *= 2;
    return piece;
  }

  template <int x>
  static ACCEL_DEVICE void load_from(T (&line)[length], const T* source) {
    if constexpr (x < x0 + length) {
      constexpr int piece = Patch::access == Access::by_lane ? 1 : piece_at(x), start = x & -piece;
      const auto pack = load_read_only(reinterpret_cast<const Pack<T, piece>*>(source + start));
      ACCEL_UNROLL for (int k = x; k < lesser(start + piece, x0 + length); ++k) line[k - x0] = pack.lanes[k - start];
      load_from<start + piece>(line, source);
    }
  }
};
