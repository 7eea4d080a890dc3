// Element-wise kernels. A `Body` is a lane function of skeletons/source.hpp.
#pragma once

#include "vectors.cuh"

/// One vector for each thread. Many short-lived blocks keep memory busier than a loop in few.
template <class Body, class Outputs, int threads>
ACCEL_DEVICE void map_vectors(const Parameters& a, Faults& faults, i64 size) {
  constexpr int width = Body::Reads::width;
  const i64 first = (block_index() * threads + thread_index()) * width;
  if (first >= size) return;
  const int count = int(lesser<i64>(size - first, width));
  const auto vector = load_clamped<typename Body::Reads>(a, 0, first, 0, count);
  typename Body::Result results[width];
  ACCEL_UNROLL for (int lane = 0; lane < width; ++lane) results[lane] = Body::at(a, faults, vector, lane);
  store_vector<Outputs>(a, first, results, count);
}

/// A square of the output for each block. `Down` makes the reads that are consecutive down a column; they cross the
/// square in shared memory, and `Across` does the rest along the rows. The width divides `rows` and `columns`.
template <class Down, class Across, class Outputs, int threads, int side>
ACCEL_DEVICE void map_transposed(const Parameters& a, Faults& faults, i64 rows, i64 columns) {
  using Staged = typename Down::Result;
  constexpr int width = Down::Reads::width, lines = threads / (side / width), depth = side / lines;
  // Each column, and each vector of columns, starts one bank further on.
  constexpr int pad = divide_up<int>(4, sizeof(Staged));
  const auto place = [](int row, int column) { return column * (side + pad) + column / width * pad + row; };
  ACCEL_SHARED(square, Staged[side * (side + 2 * pad)]);

  const u32 squares_across = u32(divide_up<i64>(columns, side));
  const i64 top = i64(u32(block_index()) / squares_across) * side,
            left = i64(u32(block_index()) % squares_across) * side;
  const int height = int(lesser<i64>(rows - top, side)), breadth = int(lesser<i64>(columns - left, side));
  const int along = thread_index() % (side / width) * width, line = thread_index() / (side / width);

  Vector<typename Down::Reads> loaded[depth];
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    loaded[u] = load_whole<typename Down::Reads>(a, left + lesser(line + u * lines, breadth - 1),
                                                 top + lesser(along, height - width));
  }
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    ACCEL_UNROLL for (int lane = 0; lane < width; ++lane) square[place(along + lane, line + u * lines)] =
        Down::at(a, faults, loaded[u], lane);
  }
  sync_block();

  if (along >= breadth) return;
  ACCEL_NO_UNROLL for (int row = line; row < height; row += lines) {
    const auto vector = load_whole<typename Across::Reads>(a, top + row, left + along);
    typename Across::Result results[width];
    ACCEL_UNROLL for (int lane = 0; lane < width; ++lane) results[lane] =
        Across::at(a, faults, vector, lane, square[place(row, along + lane)]);
    store_vector<Outputs>(a, (top + row) * columns + left + along, results);
  }
}
