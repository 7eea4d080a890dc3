// A map whose reads run down the columns of its output, made square by square.
//
// K has size(), width(), outputs(), fetch(row, column, n, out), which makes those reads down one column, and
// values(row, column, fetched, n, out) along one row.
#pragma once

#include "output.hpp"

namespace accel::cpu {

/// Transposes 16 x 16 elements of two squares of `side`: interleaving the halves four times does it.
template <i64 side, class Word>
ACCEL_FN void transpose_patch(Word* to, const Word* from) {
  using Row = Word __attribute__((vector_size(16 * sizeof(Word)), aligned(sizeof(Word))));
  Row rows[16];
#pragma unroll
  for (int r = 0; r < 16; ++r) rows[r] = *reinterpret_cast<const Row*>(from + r * side);
#pragma unroll
  for (int round = 0; round < 4; ++round) {
    Row mixed[16];
#pragma unroll
    for (int r = 0; r < 8; ++r) {
      const Row x = rows[r], y = rows[r + 8];
      mixed[2 * r] = __builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      mixed[2 * r + 1] = __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
#pragma unroll
    for (int r = 0; r < 16; ++r) rows[r] = mixed[r];
  }
#pragma unroll
  for (int r = 0; r < 16; ++r) *reinterpret_cast<Row*>(to + r * side) = rows[r];
}

template <i64 side, class Word>
ACCEL_OUTLINED void transpose_words(void* to, const void* from) {
  for (i64 i = 0; i < side; i += 16) {
    for (i64 j = 0; j < side; j += 16) {
      transpose_patch<side>(static_cast<Word*>(to) + j * side + i, static_cast<const Word*>(from) + i * side + j);
    }
  }
}

template <i64 side, class T>
ACCEL_FN void transpose(T* to, const T* from) {
  if constexpr (sizeof(T) == 1) {
    transpose_words<side, u8>(to, from);
  } else if constexpr (sizeof(T) == 2) {
    transpose_words<side, u16>(to, from);
  } else if constexpr (sizeof(T) == 4) {
    transpose_words<side, u32>(to, from);
  } else if constexpr (sizeof(T) == 8) {
    transpose_words<side, u64>(to, from);
  } else {
    for (i64 i = 0; i < side * side; ++i) to[i] = from[i % side * side + i / side];
  }
}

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
      by_rows.columns().each(by_columns.columns(), [](auto* to, auto* from) { transpose<side>(to, from); });
      for (i64 r = 0; r < rows; ++r) {
        k.values(top + r, left, by_rows.columns().from(r * side), columns, results.columns());
        output.put((top + r) * width + left, results.columns(), columns);
      }
    }
  });
}

}  // namespace accel::cpu
