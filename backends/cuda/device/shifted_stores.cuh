// Aligned stores of vectors that start anywhere. Each store of part of a sector costs L2 as much as a whole one.
#pragma once

#include "vectors.cuh"

/// A lane's place in a run of whole vectors that lie side by side in memory. Unless it has the last, or stores nothing,
/// the next lane has the next vector.
class RunPlace {
 public:
  // Opaque, or the compiler would work these out again for each store, from 64-bit indices.
  ACCEL_DEVICE RunPlace(bool stores, bool is_first, bool is_last)
      : next(opaque(u32(lane_index() + (stores && !is_last ? 1 : 0)))),
        head_mask(opaque(stores && is_first ? ~0u : 0u)),
        tail_mask(opaque(stores && is_last ? ~0u : 0u)) {}

  ACCEL_DEVICE bool stores_word() const { return next != u32(lane_index()); }

  u32 next;
  u32 head_mask, tail_mask;  ///< All ones if it stores, one by one, the elements before its word; those in it.
};

template <class T, int width>
ACCEL_DEVICE WordRun<Pack<T, width>::bytes / 4> words_of(const Pack<T, width>& pack) {
  if constexpr (sizeof(T) == 1) {
    // Left to itself, the compiler masks each byte first.
    const auto pair = [&](int k) {
      return permute_bytes(same_bits<u8>(pack.lanes[k]), same_bits<u8>(pack.lanes[k + 1]), 0x40);
    };
    WordRun<width / 4> run;
    ACCEL_UNROLL for (int k = 0; k < width / 4; ++k) run.words[k] = permute_bytes(pair(4 * k), pair(4 * k + 2), 0x5410);
    return run;
  } else {
    return same_bits<WordRun<Pack<T, width>::bytes / 4>>(pack);
  }
}

/// Where `wanted`, a lane stores the aligned word that begins in its vector, `own`, and ends in the next. All of
/// `lanes` call it together. A vector has 4, 8 or 16 bytes.
template <class T, int count>
ACCEL_DEVICE void store_shifted(T* output, i64 first, const WordRun<count>& own, const RunPlace& place, bool wanted,
                                u32 lanes) {
  constexpr int bytes = 4 * count, width = bytes / sizeof(T);
  using Word = typename WordOfSize<bytes>::type;
  const u32 head = -u32(reinterpret_cast<u64>(output) + first * sizeof(T)) % bytes;
  const auto word = same_bits<Word>(run_from(own, shuffle(own, int(place.next), lanes), head));
  if (wanted && place.stores_word())
    store_global_word(reinterpret_cast<Word*>(reinterpret_cast<u8*>(output + first) + head), word);
  if (!wanted || (place.head_mask | place.tail_mask) == 0) return;
  const u32 before = (1u << head / sizeof(T)) - 1, loose = (place.head_mask & before) | (place.tail_mask & ~before);
  const auto pack = same_bits<Pack<T, width>>(own);
  ACCEL_UNROLL for (int k = 0; k < width; ++k) {
    if ((loose >> k & 1) != 0) output[first + k] = pack.lanes[k];
  }
}

template <class Outputs, class Result, int width>
ACCEL_DEVICE void store_shifted(const Parameters& a, i64 first, const Result (&results)[width], const RunPlace& place,
                                bool wanted, u32 lanes = all_lanes) {
  Outputs::each(a, [&]<class T>(T* output, T Result::* leaf) {
    Pack<T, width> pack;
    ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = results[k].*leaf;
    store_shifted(output, first, words_of(pack), place, wanted, lanes);
  });
}
