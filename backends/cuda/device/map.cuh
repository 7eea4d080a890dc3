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

/// For code with a loop, on a matrix: a warp takes 4 rows of 8, as cells that lie close together tend to loop equally
/// long. The grid's y axis runs over bands of `band_rows`.
template <class Body, class Outputs, int threads, int band_rows>
ACCEL_DEVICE void map_bands(const Parameters& a, Faults& faults, i64 size, i64 columns) {
  const i64 column = block_index() * (threads / band_rows) + u32(thread_index()) / band_rows;
  const i64 index = (u32(block_index_y()) * band_rows + u32(thread_index()) % band_rows) * columns + column;
  if (column >= columns || index >= size) return;
  store_element<Outputs>(a, index, Body::at(a, faults, load_whole<typename Body::Reads>(a, 0, index), 0));
}

/// A tile of the output for each block. `Down` makes the reads that are consecutive down a column; they cross the
/// tile in shared memory, and `Across` does the rest along the rows. The width divides `rows` and `columns`.
template <class Down, class Across, class Outputs, int threads, int tile_rows, int tile_columns>
ACCEL_DEVICE void map_transposed(const Parameters& a, Faults& faults, i64 rows, i64 columns) {
  using Staged = typename Down::Result;
  constexpr u32 width = Down::Reads::width, depth = tile_rows * tile_columns / (threads * width);
  // Each column, and each vector of columns, starts one bank further on.
  constexpr u32 pad = divide_up<int>(4, sizeof(Staged)), vector_pad = width > 1 ? pad : 0;
  const auto place = [](u32 row, u32 column) { return column * (tile_rows + pad) + column / width * vector_pad + row; };
  ACCEL_SHARED(tile, Staged[tile_columns * (tile_rows + pad + vector_pad)]);

  const u32 tiles_across = u32(divide_up<u64>(columns, tile_columns)), first = thread_index() * width;
  const i64 top = i64(u32(block_index()) / tiles_across) * tile_rows;
  const i64 left = i64(u32(block_index()) % tiles_across) * tile_columns;
  const u32 height = u32(lesser<i64>(rows - top, tile_rows)), breadth = u32(lesser<i64>(columns - left, tile_columns));

  const u32 row = first % tile_rows;
  const auto column_at = [&](u32 u) { return first / tile_rows + u * (threads * width / tile_rows); };
  Vector<typename Down::Reads> loaded[depth];
  ACCEL_UNROLL for (u32 u = 0; u < depth; ++u) {
    loaded[u] = load_whole<typename Down::Reads>(a, left + lesser(column_at(u), breadth - 1),
                                                 top + lesser(row, height - width));
  }
  ACCEL_UNROLL for (u32 u = 0; u < depth; ++u) {
    ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) {
      tile[place(row + lane, column_at(u))] = Down::at(a, faults, loaded[u], lane);
    }
  }
  sync_block();

  constexpr u32 span = lesser<u32>(tile_columns, threads * width);
  ACCEL_NO_UNROLL for (u32 x = first % span; x < breadth; x += span) {
    i64 position = (top + first / span) * columns + left + x;
    ACCEL_NO_UNROLL for (u32 y = first / span; y < height; y += threads * width / span) {
      const auto vector = load_whole<typename Across::Reads>(a, top + y, left + x);
      typename Across::Result results[width];
      ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) {
        results[lane] = Across::at(a, faults, vector, lane, tile[place(y, x) + lane * (tile_rows + pad)]);
      }
      store_vector<Outputs>(a, position, results);
      position += threads * width / span * columns;
    }
  }
}
