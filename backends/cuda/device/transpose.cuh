// Maps with reads that run down the columns of their output.
#pragma once

#include "vectors.cuh"

/// A square tile of the output for each block. `Down` makes the reads that are consecutive down a column; they cross
/// the tile in shared memory, and `Across` does the rest along the rows. The width divides `rows` and `columns`.
template <class Down, class Across, class Outputs, int threads, int side>
ACCEL_DEVICE void map_transposed(const Parameters& a, Faults& faults, i64 rows, i64 columns) {
  using Staged = typename Down::Result;
  constexpr u32 width = Down::Reads::width, depth = side * side / (threads * width);
  // Each column, and each vector of columns, starts one bank further on.
  constexpr u32 pad = divide_up<int>(4, sizeof(Staged)), vector_pad = width > 1 ? pad : 0;
  const auto place = [](u32 row, u32 column) { return column * (side + pad) + column / width * vector_pad + row; };
  ACCEL_SHARED(tile, Staged[side * (side + pad + vector_pad)]);

  const u32 tiles_across = u32(divide_up<u64>(columns, side)), first = thread_index() * width;
  const i64 top = i64(u32(block_index()) / tiles_across) * side;
  const i64 left = i64(u32(block_index()) % tiles_across) * side;
  const u32 height = u32(lesser<i64>(rows - top, side)), breadth = u32(lesser<i64>(columns - left, side));

  const u32 row = first % side;
  const auto column_at = [&](u32 u) { return first / side + u * (threads * width / side); };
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

  constexpr u32 rows_at_once = threads * width / side;
  const u32 x = first % side;
  if (x >= breadth) return;
  i64 position = (top + first / side) * columns + left + x;
  ACCEL_NO_UNROLL for (u32 y = first / side; y < height; y += rows_at_once, position += rows_at_once * columns) {
    const auto vector = load_whole<typename Across::Reads>(a, top + y, left + x);
    typename Across::Result results[width];
    ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) {
      results[lane] = Across::at(a, faults, vector, lane, tile[place(y, x) + lane * (side + pad)]);
    }
    store_vector<Outputs>(a, position, results);
  }
}

/// The same for at most a warp of rows, and one element at a time. A tile has all the rows, and `tile_columns`, a
/// multiple of a warp, that make at most `cells`.
template <class Down, class Across, class Outputs, int threads, int cells>
ACCEL_DEVICE void map_transposed_flat(const Parameters& a, Faults& faults, u32 rows, i64 columns, u32 tile_columns) {
  constexpr u32 depth = cells / threads;
  ACCEL_SHARED(tile, typename Down::Result[cells + cells / 2]);
  const u32 pitch = rows | 1;
  const i64 left = block_index() * tile_columns;
  const u32 breadth = u32(lesser<i64>(columns - left, tile_columns));

  const SmallDivisor by_rows(rows);
  Vector<typename Down::Reads> loaded[depth];
  u32 places[depth];
  ACCEL_UNROLL for (u32 u = 0; u < depth; ++u) {
    const u32 cell = lesser(thread_index() + u * threads, breadth * rows - 1);
    const u32 column = by_rows.quotient(cell), row = cell - column * rows;
    loaded[u] = load_whole<typename Down::Reads>(a, left + column, row);
    places[u] = column * pitch + row;
  }
  ACCEL_UNROLL for (u32 u = 0; u < depth; ++u) {
    if (thread_index() + u * threads < breadth * rows) tile[places[u]] = Down::at(a, faults, loaded[u], 0);
  }
  sync_block();

  ACCEL_NO_UNROLL for (u32 x = thread_index(); x < breadth; x += threads) {
    for (u32 y = 0; y < rows; ++y) {
      const auto vector = load_whole<typename Across::Reads>(a, y, left + x);
      store_element<Outputs>(a, y * columns + left + x, Across::at(a, faults, vector, 0, tile[x * pitch + y]));
    }
  }
}
