// The filter skeleton: each chunk packs its survivors, and a chain of their counts says where they go.
//
// K has size(), outputs(), count(), and candidates(first, n, out), whose leaf `v0` says which to keep;
// survivors(columns) gives the other leaves.
#pragma once

#include "chain.hpp"
#include "output.hpp"

namespace accel::cpu {

constexpr i64 pack_slack = 16;

/// For each mask of the lanes to keep, the 32-bit words that they hold, one in each byte.
template <int lanes>
struct PackOrders {
  u64 by_mask[1 << lanes]{};

  constexpr PackOrders() {
    for (int mask = 0; mask < 1 << lanes; ++mask) {
      for (int word = 7; word >= 0; --word) {
        if ((mask >> (word * lanes / 8) & 1) != 0) by_mask[mask] = by_mask[mask] << 8 | word;
      }
    }
  }
};

/// May write `pack_slack` elements past the survivors. Gives their count.
template <class T>
ACCEL_OUTLINED i64 pack(T* to, const T* from, const bool* keep, i64 n) {
  i64 count = 0, i = 0;
#if defined(__AVX512BW__) && defined(__AVX512VL__)
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    using Words = i32 __attribute__((vector_size(64)));
    using Longs = i64 __attribute__((vector_size(64)));
    using Flags = char __attribute__((vector_size(16)));
    for (constexpr i64 lanes = 64 / sizeof(T); i + lanes <= n; i += lanes) {
      Words values;
      Flags flags{};
      __builtin_memcpy(&values, from + i, sizeof values);
      __builtin_memcpy(&flags, keep + i, lanes);
      const u32 mask = __builtin_ia32_cvtb2mask128(-flags);
      values = sizeof(T) == 4 ? __builtin_ia32_compresssi512_mask(values, values, mask)
                              : Words(__builtin_ia32_compressdi512_mask(Longs(values), Longs(values), mask));
      __builtin_memcpy(to + count, &values, sizeof values);
      count += __builtin_popcount(mask);
    }
  }
#elif defined(__AVX2__)
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    using Words = i32 __attribute__((vector_size(32)));
    using Bytes = u8 __attribute__((vector_size(8)));
    constexpr int lanes = 32 / sizeof(T);
    static constexpr PackOrders<lanes> orders;
    for (; i + lanes <= n; i += lanes) {
      Words values;
      u64 flags = 0;
      __builtin_memcpy(&values, from + i, sizeof values);
      __builtin_memcpy(&flags, keep + i, lanes);
      // The product gathers the lowest bit of each byte in its top byte.
      const u64 mask = flags * 0x0102040810204080ULL >> 56;
      values = __builtin_ia32_permvarsi256(values, __builtin_convertvector(Bytes(orders.by_mask[mask]), Words));
      __builtin_memcpy(to + count, &values, sizeof values);
      count += __builtin_popcountll(mask);
    }
  }
#endif
  ACCEL_SCALAR
  for (; i < n; ++i) {
    to[count] = from[i];
    count += keep[i] ? 1 : 0;
  }
  return count;
}

/// Gives how many of `n` candidates survive.
template <class K>
ACCEL_FN i64 pack_survivors(const typename K::Result::Columns& packed, const typename K::Candidate::Columns& candidates,
                            i64 n) {
  i64 kept = 0;
  if constexpr (!K::has_values) {
    for (i64 i = 0; i < n; ++i) kept += candidates.v0[i] ? 1 : 0;
  }
  packed.each(K::survivors(candidates), [&](auto* to, auto* from) { kept = pack(to, from, candidates.v0, n); });
  return kept;
}

template <class K>
class FilterPass {
 public:
  using Total = i64;
  static constexpr i64 chunk = K::chunk;

  ACCEL_FN explicit FilterPass(const K& k) : k_(k), output_(k.host, k.outputs(), k.size()) {}

  ACCEL_FN static i64 combine(i64 left, i64 right) { return left + right; }

  ACCEL_OUTLINED i64 load(i64, i64 first, i64 n) {
    Tile<typename K::Candidate, K::tile> candidates;
    count_ = 0;
    for (i64 done = 0; done < n; done += K::tile) {
      const i64 some = min(K::tile, n - done);
      k_.candidates(first + done, some, candidates.columns());
      count_ += pack_survivors<K>(packed_.columns().from(count_), candidates.columns(), some);
    }
    return count_;
  }

  ACCEL_OUTLINED void store(i64, i64 first, i64 n, i64 earlier) {
    output_.put(earlier, packed_.columns(), count_);
    if (first + n == k_.size()) *k_.count() = earlier + count_;
  }

 private:
  const K& k_;
  Output<typename K::Result> output_;
  Tile<typename K::Result, chunk + pack_slack> packed_;
  i64 count_ = 0;
};

template <class K>
ACCEL_FN void run_filter(const K& k) {
  run_chain<FilterPass<K>>(k, 1, k.size());
}

}  // namespace accel::cpu
