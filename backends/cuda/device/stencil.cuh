// Stencils. In the interior a thread computes a patch of cells from windows of the inputs that it holds in registers;
// the compiler shares whatever those cells have in common. Blocks of their own take the cells near the edges.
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

/// The grid, and the box within it that patches cover. The box is empty or holds at least one patch.
template <int rank>
struct Box {
  i64 extent[rank], begin[rank], end[rank];

  ACCEL_DEVICE i64 position(const i64 (&index)[rank]) const {
    i64 flat = 0;
    ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) flat = flat * extent[axis] + index[axis];
    return flat;
  }
};

/// Takes the lowest digit in this base off `number`, whose last digit it is on axis 0.
ACCEL_DEVICE i64 take_digit(i64& number, i64 base, int axis) {
  const i64 rest = axis == 0 ? 0 : i64(u64(number) / u64(base)), digit = number - rest * base;
  number = rest;
  return digit;
}

/// The cells outside the box are numbered slab by slab: a cell is in the slab of the first axis on which it is outside.
template <class Edge, class Index, class Outputs, int rank>
ACCEL_DEVICE void stencil_edge_cell(const Parameters& a, Faults& faults, const Box<rank>& box, i64 number) {
  const auto choices = [&](int slab, int axis) {
    const i64 inside = box.end[axis] - box.begin[axis];
    return axis < slab ? inside : axis == slab ? box.extent[axis] - inside : box.extent[axis];
  };
  int slab = 0;
  ACCEL_UNROLL for (int earlier = 0; earlier < rank - 1; ++earlier) {
    i64 cells = 1;
    ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) cells *= choices(earlier, axis);
    if (slab == earlier && number >= cells) {
      number -= cells;
      ++slab;
    }
  }
  i64 index[rank];
  ACCEL_UNROLL for (int axis = rank - 1; axis >= 0; --axis) {
    index[axis] = take_digit(number, choices(slab, axis), axis);
    if (axis < slab) index[axis] += box.begin[axis];
    if (axis == slab && index[axis] >= box.begin[axis]) index[axis] += box.end[axis] - box.begin[axis];
  }
  store_element<Outputs>(a, box.position(index), Edge::at(a, faults, same_bits<Index>(index)));
}

/// Patches are numbered along whole rows of the grid, so that warps keep to cache lines. On the other axes the last
/// patch steps back to fit, and writes a few cells a second time.
template <class Interior, class Index, class Outputs, class Patch, class Windows, int rank>
ACCEL_DEVICE void stencil_patch(const Parameters& a, Faults& faults, const Box<rank>& box, i64 number) {
  constexpr int last = rank - 1, width = Patch::width, lines = Patch::planes * Patch::rows;
  i64 corner[rank];
  corner[last] = take_digit(number, box.extent[last] / width, last) * width;
  if (corner[last] < box.begin[last] || corner[last] >= box.end[last]) return;
  ACCEL_UNROLL for (int axis = last - 1; axis >= 0; --axis) {
    const int step = axis == last - 1 ? Patch::rows : axis == last - 2 ? Patch::planes : 1;
    const i64 patch = take_digit(number, divide_up<i64>(box.end[axis] - box.begin[axis], step), axis);
    corner[axis] = lesser(box.begin[axis] + patch * step, box.end[axis] - step);
  }
  const i64 position = box.position(corner), row_stride = box.extent[last];
  const i64 plane_stride = row_stride * box.extent[greater(last - 1, 0)];

  Windows windows;
  ACCEL_UNROLL for (int line = -Patch::ahead; line < lines; ++line) {
    if (const int next = line + Patch::ahead; next < lines) {
      windows.each(a, [&](auto& window, const auto* input) {
        window.advance(input + position, plane_stride, row_stride, next / Patch::rows, next % Patch::rows);
      });
    }
    if (line < 0) continue;
    const int z = line / Patch::rows, y = line % Patch::rows;
    typename Interior::Result results[width];
    ACCEL_UNROLL for (int x = 0; x < width; ++x) {
      i64 index[rank];
      ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) {
        index[axis] = corner[axis] + (axis == last ? x : axis == last - 1 ? y : axis == last - 2 ? z : 0);
      }
      results[x] = Interior::at(a, faults, same_bits<Index>(index), windows.taps(z, y, x));
    }
    store_vector<Outputs>(a, position + z * plane_stride + y * row_stride, results);
  }
}
