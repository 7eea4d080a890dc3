// Index arithmetic. It may run where its promises do not hold and its value is unused, so it never traps.
#pragma once

#include "integers.hpp"

namespace ops {

ACCEL_FN i64 row_of(i64 p, i64 m) { return i64(divide(u64(p), u64(m))); }
ACCEL_FN i64 row_of(i64 p, i64, Divisor d) { return i64(multiply_high(u64(p) << 1, d.multiplier) >> u32(d.shift)); }
/// For a scalar that the kernel's Parameters hold no Divisor for.
ACCEL_FN i64 row_of(i64 p, i64 m, int) { return row_of(p, m); }

template <class... How>
ACCEL_FN i64 column_of(i64 p, i64 m, How... how) {
  return i64(u64(p) - u64(row_of(p, m, how...)) * u64(m));
}

ACCEL_FN i64 clamp_index(i64 i, i64 n) { return max(min(i, i64(u64(n) - 1)), i64(0)); }

ACCEL_FN i64 wrap_index(i64 i, i64 n) {
  // Nearly every index is within one period of the array, and needs no division.
  const u64 near = i < 0 ? u64(i) + u64(n) : i >= n ? u64(i) - u64(n) : u64(i);
  if (near < u64(n)) return i64(near);
  const i64 rest = modulo(i, n);
  return rest < 0 ? i64(u64(rest) + u64(n)) : rest;
}

ACCEL_FN i64 mirror_index(i64 i, i64 n) {
  const u64 period = 2 * u64(n) - 2;
  u64 folded = u64(abs(i));
  if (folded > period) folded = modulo(folded, period);
  return i64(min(folded, period - folded));
}

}  // namespace ops
