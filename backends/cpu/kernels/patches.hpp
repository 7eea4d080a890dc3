// Transposition in vector registers.
#pragma once

#include "record.hpp"

namespace accel::cpu {

/// Transposes 16 x 16 elements: interleaving the halves four times does it.
template <i64 to_pitch, i64 from_pitch, class Word>
ACCEL_FN void transpose_patch(Word* to, const Word* from) {
  using Row = Word __attribute__((vector_size(16 * sizeof(Word)), aligned(sizeof(Word))));
  Row rows[16];
#pragma unroll
  for (int r = 0; r < 16; ++r) rows[r] = *reinterpret_cast<const Row*>(from + r * from_pitch);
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
  for (int r = 0; r < 16; ++r) *reinterpret_cast<Row*>(to + r * to_pitch) = rows[r];
}

template <i64 rows, i64 columns, i64 to_pitch, class Word>
ACCEL_OUTLINED void transpose_words(void* to, const void* from) {
  for (i64 i = 0; i < rows; i += 16) {
    for (i64 j = 0; j < columns; j += 16) {
      transpose_patch<to_pitch, columns>(static_cast<Word*>(to) + j * to_pitch + i,
                                         static_cast<const Word*>(from) + i * columns + j);
    }
  }
}

/// Each column of `from` becomes a row of `to`, and those are `to_pitch` apart.
template <i64 rows, i64 columns, i64 to_pitch, class T>
ACCEL_FN void transpose(T* to, const T* from) {
  constexpr i64 bytes = rows % 16 == 0 && columns % 16 == 0 ? sizeof(T) : 0;
  if constexpr (bytes == 1) {
    transpose_words<rows, columns, to_pitch, u8>(to, from);
  } else if constexpr (bytes == 2) {
    transpose_words<rows, columns, to_pitch, u16>(to, from);
  } else if constexpr (bytes == 4) {
    transpose_words<rows, columns, to_pitch, u32>(to, from);
  } else if constexpr (bytes == 8) {
    transpose_words<rows, columns, to_pitch, u64>(to, from);
  } else {
    for (i64 j = 0; j < columns; ++j) {
      for (i64 i = 0; i < rows; ++i) to[j * to_pitch + i] = from[i * columns + j];
    }
  }
}

}  // namespace accel::cpu
