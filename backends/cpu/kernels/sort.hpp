// A stable radix sort, from the least significant byte up, of elements whose leaf `v0` is the key.
//
// K has size(), inputs() and outputs().
#pragma once

#include "record.hpp"

namespace accel::cpu {

/// Unsigned numbers in the keys' order. The two zeros are equal, and NaNs are last.
template <class Bits>
ACCEL_FN Bits float_rank(Bits bits, Bits infinity) {
  constexpr Bits sign = Bits(Bits(1) << (ops::width<Bits> - 1));
  const Bits magnitude = Bits(bits & ~sign);
  if (magnitude > infinity) return Bits(~Bits(0));
  return Bits((bits & sign) != 0 ? sign - magnitude : sign + magnitude);
}
ACCEL_FN u16 rank_of(f16 key) { return float_rank<u16>(u16(key), 0x7c00); }
ACCEL_FN u16 rank_of(bf16 key) { return float_rank<u16>(u16(key), 0x7f80); }
ACCEL_FN u32 rank_of(f32 key) { return float_rank<u32>(ops::bit_cast<u32>(key), 0x7f800000); }
ACCEL_FN u64 rank_of(f64 key) { return float_rank<u64>(ops::bit_cast<u64>(key), 0x7ffULL << 52); }
ACCEL_FN u8 rank_of(bool key) { return key ? 1 : 0; }
template <class Integer>
ACCEL_FN __make_unsigned(Integer) rank_of(Integer key) {
  return u64(key) ^ (ops::is_signed<Integer> ? u64(1) << (ops::width<Integer> - 1) : 0);
}

template <class K>
class RadixSort {
 public:
  using Columns = typename K::Result::Columns;

  ACCEL_FN explicit RadixSort(const K& k)
      : k_(k), size_(k.size()), parts_(min(divide_up(size_, 1 << 15), i64(4) * k.host.threads)) {}

  ACCEL_FN void run() {
    u64 differing = differing_bits();
    i64 passes = 0;
    for (u64 rest = differing; rest != 0; rest >>= 8) passes += rest % digits != 0 ? 1 : 0;
    if (passes == 0) return copy(k_.outputs(), k_.inputs(), size_);

    starts_ = reinterpret_cast<i64*>(k_.host.allocate(k_.host, parts_ * digits * i64(sizeof(i64))));
    char* const memory = k_.host.allocate(k_.host, K::Result::bytes_for(passes > 1 ? size_ : 0));
    if (starts_ == nullptr || memory == nullptr) return;
    Columns from = k_.inputs();
    for (u32 shift = 0; differing != 0; shift += 8, differing >>= 8) {
      if (differing % digits == 0) continue;
      const Columns to = passes-- % 2 == 1 ? k_.outputs() : K::Result::carve(memory, size_);
      find_starts(from, shift);
      k_.on_workers(parts_, [&](i64 part) { scatter(from, to, shift, part); });
      from = to;
    }
  }

 private:
  static constexpr i64 digits = 256;

  ACCEL_FN i64 start_of(i64 part) const { return min(part * divide_up(size_, parts_), size_); }

  /// Bytes in which all keys agree need no pass.
  ACCEL_FN u64 differing_bits() const {
    const auto* const keys = k_.inputs().v0;
    u64 all = 0;
    k_.parallel(size_, 2, [&](i64 begin, i64 end) {
      const auto reference = rank_of(keys[0]);
      decltype(rank_of(keys[0])) some = 0;
      for (i64 i = begin; i < end; ++i) some |= rank_of(keys[i]) ^ reference;
      __atomic_fetch_or(&all, u64(some), __ATOMIC_RELAXED);
    });
    return all;
  }

  ACCEL_FN void find_starts(const Columns& from, u32 shift) const {
    k_.on_workers(parts_, [&](i64 part) {
      i64 counts[digits] = {};
      const auto* const keys = from.v0;
      for (i64 i = start_of(part), end = start_of(part + 1); i < end; ++i) ++counts[u8(rank_of(keys[i]) >> shift)];
      __builtin_memcpy(starts_ + part * digits, counts, sizeof counts);
    });
    i64 start = 0;
    for (i64 digit = 0; digit < digits; ++digit) {
      for (i64 part = 0; part < parts_; ++part) {
        const i64 count = starts_[part * digits + digit];
        starts_[part * digits + digit] = start;
        start += count;
      }
    }
  }

  ACCEL_FN void scatter(const Columns from, const Columns to, u32 shift, i64 part) const {
    i64 next[digits];
    __builtin_memcpy(next, starts_ + part * digits, sizeof next);
    for (i64 i = start_of(part), end = start_of(part + 1); i < end; ++i) {
      const auto element = from.get(i);
      const i64 place = next[u8(rank_of(element.v0) >> shift)]++;
      to.set(place, element);
      // The hardware follows far fewer streams than there are digits.
      to.each(to,
              [place](auto* column, auto*) { __builtin_prefetch(column + place + cache_line / sizeof *column, 1); });
    }
  }

  const K& k_;
  i64 size_, parts_;
  i64* starts_ = nullptr;
};

template <class K>
ACCEL_FN void run_sort(const K& k) {
  RadixSort<K>(k).run();
}

}  // namespace accel::cpu
