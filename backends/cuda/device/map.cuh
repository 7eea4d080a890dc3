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

/// A rectangle of a matrix for each warp, whose lanes lie on `lane_rows` rows. A lane computes `down` by `across`
/// cells, and the compiler shares what they have in common: the work on a row or on a column, and reads. A block has
/// 2^`bits` warps side by side. The extents are below 2^31.
template <class Cell, class Outputs, int threads, int lane_rows, int down, int across>
ACCEL_DEVICE void map_sheets(const Parameters& a, Faults& faults, u32 rows, u32 columns, int bits) {
  constexpr u32 step = warp_size / lane_rows, warps = threads / warp_size;
  const u32 warp = warp_index(), lane = lane_index(), band = block_index_z() * grid_blocks_y() + block_index_y();
  const u32 top = ((band * (warps >> bits) + (warp >> bits)) * lane_rows + lane / step) * down;
  const u32 left = ((u32(block_index()) << bits) + (warp & ((1u << bits) - 1))) * (step * across) + lane % step;
  if (top >= rows || left >= columns) return;
  if (down > 1 && top + down > rows) {
    ACCEL_NO_UNROLL for (u32 row = top; row < rows; ++row) {
      ACCEL_NO_UNROLL for (u32 column = left; column < lesser(columns, left + step * across); column += step) {
        store_element<Outputs>(a, i64(row) * columns + column, Cell::at(a, faults, row, column));
      }
    }
    return;
  }

  // A cell beyond the row stands for the first again. All are computed before any is stored, which may be in place.
  typename Cell::Result results[down][across];
  const auto is_inside = [&](int x) { return x == 0 || left + x * step < columns; };
  ACCEL_UNROLL for (int k = 0; k < down * across; ++k) {
    const int y = k / across, x = k % across;
    results[y][x] = Cell::at(a, faults, i64(top) + y, is_inside(x) ? left + x * step : left);
  }
  ACCEL_UNROLL for (int k = 0; k < down * across; ++k) {
    const int y = k / across, x = k % across;
    if (is_inside(x)) store_element<Outputs>(a, i64(top + y) * columns + left + x * step, results[y][x]);
  }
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
