// Stencils. In a box within the grid, a thread computes a patch of cells from windows of the inputs; the compiler
// shares whatever those cells have in common. Blocks of their own take the cells outside the box, one for each thread.
#pragma once

#include "boxes.cuh"
#include "windows.cuh"

template <class Edge, class Index, class Outputs, int rank>
ACCEL_DEVICE void stencil_edge_cell(const Parameters& a, Faults& faults, const Box<rank>& box, i64 number) {
  i64 index[rank];
  box.find_outside(number, index);
  store_element<Outputs>(a, box.position(index), Edge::at(a, faults, same_bits<Index>(index)));
}

/// Patches are numbered along whole rows of the grid, so that warps keep to cache lines. On the other axes the last
/// patch steps back to fit, and leaves out the stores of the one before, whose cells might round otherwise.
template <class Interior, class Index, class Outputs, class Patch, class Windows, int rank>
ACCEL_DEVICE void stencil_patch(const Parameters& a, Faults& faults, const Box<rank>& box, i64 number) {
  constexpr int last = rank - 1, width = Patch::width, lines = Patch::planes * Patch::rows;
  i64 corner[rank];
  corner[last] = take_digit(number, u64(box.extent[last]) / width, last) * width;
  if (corner[last] < box.begin[last] || corner[last] >= box.end[last]) return;
  int first_plane = 0, first_row = 0;
  ACCEL_UNROLL for (int axis = last - 1; axis >= 0; --axis) {
    const int step = axis == last - 1 ? Patch::rows : axis == last - 2 ? Patch::planes : 1;
    const i64 start =
        box.begin[axis] + take_digit(number, divide_up<u64>(box.end[axis] - box.begin[axis], step), axis) * step;
    corner[axis] = lesser(start, box.end[axis] - step);
    if (axis == last - 1) first_row = int(start - corner[axis]);
    if (axis == last - 2) first_plane = int(start - corner[axis]);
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
    if (z >= first_plane && y >= first_row)
      store_vector<Outputs>(a, position + z * plane_stride + y * row_stride, results);
  }
}
