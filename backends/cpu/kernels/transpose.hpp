// A map whose reads run down the columns of its output, made square by square.
//
// K has size(), width(), outputs(), fetch(row, column, n, out), which makes those reads down one column, and
// values(row, column, fetched, n, out) along one row.
#pragma once

#include "output.hpp"
#include "patches.hpp"

namespace accel::cpu {

template <class K>
ACCEL_FN void run_transposing_map(const K& k) {
  constexpr i64 side = K::side;
  const i64 size = k.size(), width = k.width(), height = size / width;
  const i64 across = divide_up(width, side);
  k.parallel(divide_up(height, side) * across, side * side * K::cost, [&](i64 begin, i64 end) {
    Tile<typename K::Fetched, side * side> by_columns, by_rows;
    Tile<typename K::Result, side> results;
    const Output<typename K::Result> output(k.host, k.outputs(), size);
    for (i64 square = begin; square < end; ++square) {
      const i64 top = square / across * side, left = square % across * side;
      const i64 rows = min(side, height - top), columns = min(side, width - left);
      for (i64 c = 0; c < columns; ++c) k.fetch(top, left + c, rows, by_columns.columns().from(c * side));
      by_rows.columns().each(by_columns.columns(), [](auto* to, auto* from) { transpose<side, side, side>(to, from); });
      for (i64 r = 0; r < rows; ++r) {
        k.values(top + r, left, by_rows.columns().from(r * side), columns, results.columns());
        output.put((top + r) * width + left, results.columns(), columns);
      }
    }
  });
}

}  // namespace accel::cpu
