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

#ifndef ACCEL_NATIVE_BOUNDARIES
/// x modulo m, where x is seldom as large.
ACCEL_FN u64 reduce(u64 x, u64 m) { return x < m ? x : modulo(x, m); }

ACCEL_FN i64 wrap_index(i64 i, i64 n) {
  // Nearly every index is within one period of the array, and needs no division.
  const u64 distance = i < 0 ? ~u64(i) : u64(i);
  const u64 rest = reduce(distance < u64(n) ? distance : distance - u64(n), u64(n));
  return i64(i < 0 ? u64(n) + ~rest : rest);
}

ACCEL_FN i64 mirror_index(i64 i, i64 n) {
  const u64 period = max(2 * u64(n) - 2, u64(1));
  const u64 folded = reduce(u64(abs(i)), period);
  return i64(min(folded, period - folded));
}
#endif

}  // namespace ops
