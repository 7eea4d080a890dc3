// A contraction, blocked as a BLAS blocks a matrix product. A thread packs the operands of a block for some positions,
// and then keeps a small tile of totals in vector registers while it goes through those positions.
//
// K has batches(), rows(), columns(), length(), width(), outputs(), target(batch, row, column) and these:
//   left(batch, row, position, n, out)      n operands, along the positions if `left_along_positions`, else the rows
//   right(batch, column, position, n, out)  the same of columns
//   term(left, right), accumulate(total, left, right), combine(total, total)
//   values(first, totals, n, out)
#pragma once

#include "patches.hpp"

namespace accel::cpu {

#ifdef __AVX512F__
constexpr i64 register_bytes = 64, registers_for_totals = 16;
#elif defined(__AVX__)
constexpr i64 register_bytes = 32, registers_for_totals = 8;
#else
constexpr i64 register_bytes = 16, registers_for_totals = 8;
#endif

template <class K>
class ContractionBlock {
  using Left = typename K::Left;
  using Right = typename K::Right;
  using Total = typename K::Total;

 public:
  /// A register tile has two vectors in each row, of the widest leaf.
  static constexpr i64 tile_columns = 2 * register_bytes / K::widest_leaf;
  static constexpr i64 tile_rows = K::total_leaves > 2 ? 2 : registers_for_totals / 2 / K::total_leaves;
  static constexpr i64 side = K::side, depth = K::depth;
  /// The margins keep the lines of a panel out of each other's cache sets.
  static constexpr i64 pitch = side + 16, deep_pitch = depth + 16;
  /// Few rows leave room for the left operands of many positions. If those of all fit, as a convolution's filters do,
  /// they are packed once for all the blocks of their rows.
  static constexpr i64 left_size = 2 * (K::left_along_positions ? side * deep_pitch : depth * pitch);
  static constexpr i64 bytes =
      Left::bytes_for(left_size) + Right::bytes_for(depth * side) + Total::bytes_for(side * pitch);

  /// No block is higher than `height`, which is of whole tiles.
  ACCEL_FN ContractionBlock(const K& k, char* memory, i64 height)
      : k_(k),
        left_(Left::carve(memory, left_size)),
        right_(Right::carve(memory + Left::bytes_for(left_size), depth * side)),
        totals_(Total::carve(memory + bytes - Total::bytes_for(side * pitch), side * pitch)),
        height_(height),
        keeps_left_(divide_up(k.length(), depth) <= 2 * (side / height)) {}

  /// With `same_rows`, the batch and the rows are those of the last call.
  ACCEL_FN void run(i64 batch, i64 top, i64 left, i64 rows, i64 columns, bool same_rows) const {
    for (i64 first = 0; first < k_.length(); first += depth) {
      const i64 terms = min(depth, k_.length() - first);
      const auto panel = left_.from(keeps_left_ ? panel_start(first / depth) : 0);
      if (!keeps_left_ || !same_rows) pack_left(panel, batch, top, rows, first, terms);
      pack_right(batch, left, columns, first, terms);
      for (i64 c = 0; c < columns; c += tile_columns) {
        for (i64 r = 0; r < rows; r += tile_rows) {
          fold_tile(k_, panel.from(left_at(r, 0)), right_.from(right_at(c, 0)), totals_.from(r * pitch + c), terms,
                    first == 0);
        }
      }
    }
    const i64 width = k_.width();
    for (i64 r = 0; r < rows; ++r) {
      for (i64 done = 0, run = width - left % width; done < columns; done += run, run = width) {
        const i64 target = k_.target(batch, top + r, left + done);
        k_.values(target, totals_.from(r * pitch + done), min(run, columns - done), k_.outputs().from(target));
      }
    }
  }

 private:
  static constexpr i64 left_at(i64 row, i64 term) {
    return K::left_along_positions ? row * deep_pitch + term : term * pitch + row;
  }
  /// Panels lie side by side as further rows, in both halves of the space.
  ACCEL_FN i64 panel_start(i64 number) const { return number % 2 * (left_size / 2) + left_at(number / 2 * height_, 0); }
  /// The columns of each tile make a panel of their own.
  static constexpr i64 right_at(i64 column, i64 term) {
    return (column / tile_columns * depth + term) * tile_columns + column % tile_columns;
  }

  // Whole tiles are always computed, so both fill the last one up with zeros.

  ACCEL_FN void pack_left(const typename Left::Columns& panel, i64 batch, i64 top, i64 rows, i64 first,
                          i64 terms) const {
    const i64 spare = divide_up(rows, tile_rows) * tile_rows - rows;
    if constexpr (K::left_along_positions) {
      for (i64 r = 0; r < rows; ++r) k_.left(batch, top + r, first, terms, panel.from(left_at(r, 0)));
      clear(panel.from(left_at(rows, 0)), spare * deep_pitch);
    } else {
      for (i64 t = 0; t < terms; ++t) {
        k_.left(batch, top, first + t, rows, panel.from(left_at(0, t)));
        if (spare != 0) clear(panel.from(left_at(rows, t)), spare);
      }
    }
  }

  ACCEL_FN void pack_right(i64 batch, i64 left, i64 columns, i64 first, i64 terms) const {
    const i64 whole = divide_up(columns, tile_columns) * tile_columns;
    if constexpr (K::right_along_positions) {
      constexpr i64 together = tile_columns < 16 ? tile_columns : 16;
      Tile<Right, together * depth> staged;
      for (i64 c = 0; c < whole; c += together) {
        const i64 filled = max(min(together, columns - c), i64(0));
        for (i64 u = 0; u < filled; ++u) k_.right(batch, left + c + u, first, terms, staged.columns().from(u * depth));
        clear(staged.columns().from(filled * depth), (together - filled) * depth);
        right_.from(right_at(c, 0)).each(staged.columns(), [](auto* to, auto* from) {
          transpose<together, depth, tile_columns>(to, from);
        });
      }
    } else {
      Tile<Right, side> staged;
      const auto line = staged.columns();
      clear(line.from(columns), whole - columns);
      for (i64 t = 0; t < terms; ++t) {
        k_.right(batch, left, first + t, columns, line);
        for (i64 c = 0; c < whole; c += tile_columns) copy(right_.from(right_at(c, t)), line.from(c), tile_columns);
      }
    }
  }

  /// Calls `visit(row, column)` as one vector operation for each row, so that no loop is left.
  template <class Visit>
  ACCEL_FN static void for_each_cell(const Visit& visit) {
    _Pragma("clang loop vectorize(assume_safety) vectorize_width(tile_columns) interleave_count(1)") for (i64 c = 0;
                                                                                                          c <
                                                                                                          tile_columns;
                                                                                                          ++c) {
      _Pragma("unroll") for (i64 r = 0; r < tile_rows; ++r) visit(r, c);
    }
  }

  /// The terms are combined apart from the earlier totals, which keeps long sums accurate.
  ACCEL_OUTLINED static void fold_tile(const K& kernel, const typename Left::Columns left,
                                       const typename Right::Columns right, const typename Total::Columns totals,
                                       i64 terms, bool is_first) {
    const K k = kernel;
    Tile<Total, tile_rows * tile_columns> registers;
    const auto part = registers.columns();
    for_each_cell([&](i64 r, i64 c)
                      ACCEL_INLINED { part.set(r * tile_columns + c, k.term(left.get(left_at(r, 0)), right.get(c))); });
    for (i64 t = 1; t < terms; ++t) {
      for_each_cell([&](i64 r, i64 c) ACCEL_INLINED {
        const i64 at = r * tile_columns + c;
        part.set(at, k.accumulate(part.get(at), left.get(left_at(r, t)), right.get(t * tile_columns + c)));
      });
    }
    if (is_first) {
      for_each_cell([&](i64 r, i64 c) ACCEL_INLINED { totals.set(r * pitch + c, part.get(r * tile_columns + c)); });
    } else {
      for_each_cell([&](i64 r, i64 c) ACCEL_INLINED {
        totals.set(r * pitch + c, k.combine(totals.get(r * pitch + c), part.get(r * tile_columns + c)));
      });
    }
  }

  const K& k_;
  typename Left::Columns left_;
  typename Right::Columns right_;
  typename Total::Columns totals_;
  i64 height_;
  bool keeps_left_;
};

/// How the outputs are cut into blocks changes no result, so it may depend on the threads.
template <class K>
ACCEL_FN void run_contraction(const K& k) {
  using Block = ContractionBlock<K>;
  constexpr i64 worth_a_thread = 1 << 21, tasks_for_thread = 4, shortest_side = 64;
  const i64 rows = k.rows(), columns = k.columns();
  const f64 terms = f64(k.batches() * rows * columns) * f64(k.length());
  const i64 workers = i64(min(f64(k.host.threads), terms / worth_a_thread + 1));
  i64 down = divide_up(rows, Block::side), across = divide_up(columns, Block::side);
  while (workers > 1 && k.batches() * down * across < workers * tasks_for_thread &&
         max(rows / down, columns / across) > shortest_side) {
    (rows / down > columns / across ? down : across) *= 2;
  }
  const i64 height = divide_up(rows, down * Block::tile_rows) * Block::tile_rows;
  const i64 width = divide_up(columns, across * Block::tile_columns) * Block::tile_columns;
  down = divide_up(rows, height);
  across = divide_up(columns, width);

  char* const memory = k.host.allocate(k.host, workers * Block::bytes);
  if (memory == nullptr) return;
  Tickets tickets;
  k.on_workers(workers, [&](i64 worker) {
    const Block block(k, memory + worker * Block::bytes, height);
    for (i64 task = tickets.take(), last_rows = -1; task < k.batches() * down * across; task = tickets.take()) {
      const i64 top = task / across % down * height, left = task % across * width;
      block.run(task / (down * across), top, left, min(height, rows - top), min(width, columns - left),
                task / across == last_rows);
      last_rows = task / across;
    }
  });
}

}  // namespace accel::cpu
