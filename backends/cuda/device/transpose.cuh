// Maps with reads that run down the columns of their output.
#pragma once

#include "shifted_stores.cuh"

/// A square of `Staged` values in shared memory, which threads fill by vectors down its columns and read along its
/// rows.
template <class Down, int threads, int side>
struct CrossedTile {
  using Staged = typename Down::Result;
  static constexpr u32 width = Down::Reads::width, depth = side * side / (threads * width);
  static constexpr u32 lines_at_once = threads * width / side;

  /// A thread's vectors start here along their lines, which are columns as it fills the tile, and then rows.
  static ACCEL_DEVICE u32 start() { return thread_index() * width % side; }
  static ACCEL_DEVICE u32 line(u32 round) { return thread_index() * width / side + round * lines_at_once; }

  static ACCEL_DEVICE Staged& at(u32 row, u32 column, u32 lane = 0) {
    // Each column, and each vector of columns, starts one bank further on.
    constexpr u32 pad = divide_up<int>(4, sizeof(Staged)), vector_pad = width > 1 ? pad : 0;
    ACCEL_SHARED(tile, Staged[side * (side + pad + vector_pad)]);
    return tile[column * (side + pad) + column / width * vector_pad + row + lane * (side + pad)];
  }

  static ACCEL_DEVICE void fill(const Parameters& a, Faults& faults,
                                const Vector<typename Down::Reads> (&loaded)[depth]) {
    ACCEL_UNROLL for (u32 u = 0; u < depth; ++u) {
      ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) at(start() + lane, line(u)) =
          Down::at(a, faults, loaded[u], lane);
    }
    sync_block();
  }
};

/// A square tile of the output for each block. `Down` makes the reads that are consecutive down a column; they cross
/// the tile in shared memory, and `Across` does the rest along the rows. The width divides `rows` and `columns`.
template <class Down, class Across, class Outputs, int threads, int side>
ACCEL_DEVICE void map_transposed(const Parameters& a, Faults& faults, i64 rows, i64 columns) {
  using Tile = CrossedTile<Down, threads, side>;
  constexpr u32 width = Tile::width;
  const u32 tiles_across = u32(divide_up<u64>(columns, side)), x = Tile::start();
  const i64 top = i64(u32(block_index()) / tiles_across) * side;
  const i64 left = i64(u32(block_index()) % tiles_across) * side;
  const u32 height = u32(lesser<i64>(rows - top, side)), breadth = u32(lesser<i64>(columns - left, side));

  Vector<typename Down::Reads> loaded[Tile::depth];
  ACCEL_UNROLL for (u32 u = 0; u < Tile::depth; ++u) {
    loaded[u] = load_whole<typename Down::Reads>(a, left + lesser(Tile::line(u), breadth - 1),
                                                 top + lesser(Tile::start(), height - width));
  }
  Tile::fill(a, faults, loaded);

  if (x >= breadth) return;
  i64 position = (top + Tile::line(0)) * columns + left + x;
  ACCEL_NO_UNROLL for (u32 y = Tile::line(0); y < height;
                       y += Tile::lines_at_once, position += Tile::lines_at_once * columns) {
    const auto vector = load_whole<typename Across::Reads>(a, top + y, left + x);
    typename Across::Result results[width];
    ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) {
      results[lane] = Across::at(a, faults, vector, lane, Tile::at(y, x, lane));
    }
    store_vector<Outputs>(a, position, results);
  }
}

/// The same for any extents and addresses, still by aligned words. Tiles overlap by a vector, which is there only to
/// complete the words that begin in the one before. `Down` straddles.
template <class Down, class Across, class Outputs, int threads, int side>
ACCEL_DEVICE void map_transposed_shifted(const Parameters& a, Faults& faults, i64 rows, i64 columns) {
  using Tile = CrossedTile<Down, threads, side>;
  using Reads = typename Down::Reads;
  constexpr int width = Tile::width, core = side - width;
  const u32 tiles_across = u32(divide_up<u64>(columns, core)), x = Tile::start();
  const i64 top = i64(u32(block_index()) / tiles_across) * side;
  const i64 left = i64(u32(block_index()) % tiles_across) * core;
  const u32 height = u32(lesser<i64>(rows - top, side)), breadth = u32(lesser<i64>(columns - left, side));

  const i64 row = lesser(top + Tile::start(), rows - 1);
  const auto column_at = [&](u32 u) { return left + lesser(Tile::line(u), breadth - 1); };
  Vector<Reads> loaded[Tile::depth];
  if (row >= width && row + 2 * width <= rows) {
    ACCEL_UNROLL for (u32 u = 0; u < Tile::depth; ++u) loaded[u] = load_whole<Reads>(a, column_at(u), row);
  } else {
    const int last = int(lesser<i64>(rows - row, width)) - 1;
    ACCEL_UNROLL for (u32 u = 0; u < Tile::depth; ++u) {
      loaded[u] = {column_at(u), row, last, Reads::template load<false>(a, column_at(u), row, last)};
    }
  }
  Tile::fill(a, faults, loaded);

  const bool is_whole = x + width <= breadth;
  const RunPlace place(is_whole && x < core, left + x == 0, x + 2 * width > breadth);
  ACCEL_NO_UNROLL for (u32 round = 0; round * Tile::lines_at_once < height; ++round) {
    const u32 y = lesser(Tile::line(round), height - 1);
    const bool is_row = y == Tile::line(round);
    const i64 position = (top + y) * columns + left + x;
    typename Across::Result results[width] = {};
    if (is_whole) {
      const auto vector = load_whole<typename Across::Reads>(a, top + y, left + x);
      ACCEL_UNROLL for (u32 lane = 0; lane < width; ++lane) {
        results[lane] = Across::at(a, faults, vector, lane, Tile::at(y, x, lane));
      }
    } else if (is_row && x < core) {
      ACCEL_NO_UNROLL for (u32 lane = 0; x + lane < breadth; ++lane) {
        store_element<Outputs>(a, position + lane,
                               element_at<Across>(a, faults, top + y, left + x + lane, Tile::at(y, x, lane)));
      }
    }
    store_shifted<Outputs>(a, position, results, place, is_row);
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
