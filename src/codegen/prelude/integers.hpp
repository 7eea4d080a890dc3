// The integer operations that C++ leaves undefined for some operands, made total.
#pragma once

#include "gpu.hpp"

namespace ops {

template <class T>
constexpr bool is_signed = T(-1) < T(0);
template <class T>
constexpr u32 width = 8 * sizeof(T);

template <class T>
ACCEL_FN T min(T a, T b) {
  return b < a ? b : a;
}
template <class T>
ACCEL_FN T max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
ACCEL_FN T abs(T x) {
  return x < T(0) ? T(0 - u64(x)) : x;
}

template <class T>
ACCEL_FN T divide(T a, T b) {
  const bool negates = is_signed<T> && b == T(-1);
  const T quotient = T(a / (b == 0 || negates ? T(1) : b));
  return b == 0 ? T(0) : negates ? T(0 - u64(a)) : quotient;
}
template <class T>
ACCEL_FN T modulo(T a, T b) {
  return T(a % (b == 0 || (is_signed<T> && b == T(-1)) ? T(1) : b));
}

template <class T>
ACCEL_FN T shift_left(T x, i64 count) {
  if (u64(count) >= width<T>) return 0;
  return sizeof(T) == 8 ? T(u64(x) << u32(count)) : T(u32(x) << u32(count));
}
template <class T>
ACCEL_FN T shift_right(T x, i64 count) {
  const bool within = u64(count) < width<T>;
  if (is_signed<T>) return T(x >> (within ? u32(count) : width<T> - 1));
  return within ? T(x >> u32(count)) : T(0);
}

#ifndef ACCEL_NATIVE_BITS
ACCEL_FN i32 popcount64(u64 x) { return __builtin_popcountll(x); }
ACCEL_FN i32 popcount32(u32 x) { return __builtin_popcount(x); }
ACCEL_FN i32 leading_zeros64(u64 x) { return x == 0 ? 64 : __builtin_clzll(x); }
ACCEL_FN i32 leading_zeros32(u32 x) { return x == 0 ? 32 : __builtin_clz(x); }
ACCEL_FN i32 trailing_zeros64(u64 x) { return x == 0 ? 64 : __builtin_ctzll(x); }
ACCEL_FN i32 trailing_zeros32(u32 x) { return x == 0 ? 32 : __builtin_ctz(x); }
ACCEL_FN u64 multiply_high(u64 a, u64 b) { return u64(__uint128_t(a) * b >> 64); }
#endif

/// The bits of an integer of at most 32 of them, with no sign extension.
template <class T>
ACCEL_FN u32 low_bits(T x) {
  return u32(u64(x) & (~u64(0) >> (64 - width<T>)));
}

template <class T>
ACCEL_FN i32 popcount(T x) {
  return sizeof(T) == 8 ? popcount64(u64(x)) : popcount32(low_bits(x));
}
template <class T>
ACCEL_FN i32 count_leading_zeros(T x) {
  return sizeof(T) == 8 ? leading_zeros64(u64(x)) : leading_zeros32(low_bits(x)) - (32 - i32(width<T>));
}
template <class T>
ACCEL_FN i32 count_trailing_zeros(T x) {
  return sizeof(T) == 8 ? trailing_zeros64(u64(x)) : min(trailing_zeros32(u32(x)), i32(width<T>));
}

}  // namespace ops
