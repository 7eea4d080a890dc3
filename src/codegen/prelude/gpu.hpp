// Scalar operations that a GPU does in one instruction. Each ACCEL_NATIVE_* macro turns off a portable version.
#pragma once

#include "types.hpp"

#ifdef __CUDACC_RTC__
namespace ops {

#define ACCEL_NATIVE_BITS
ACCEL_FN i32 popcount64(u64 x) { return __popcll(x); }
ACCEL_FN i32 popcount32(u32 x) { return __popc(x); }
ACCEL_FN i32 leading_zeros64(u64 x) { return __clzll(i64(x)); }
ACCEL_FN i32 leading_zeros32(u32 x) { return __clz(i32(x)); }
ACCEL_FN i32 trailing_zeros64(u64 x) { return __clzll(i64(__brevll(x))); }
ACCEL_FN i32 trailing_zeros32(u32 x) { return __clz(i32(__brev(x))); }
ACCEL_FN u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }

// As in indices.hpp, but an index inside the array skips all the work. The compiler shares equal copies of one
// statement, which it does not do for a branch.
#define ACCEL_NATIVE_BOUNDARIES
ACCEL_FN i64 wrap_index(i64 i, i64 n) {
  asm("{ .reg .pred p, before; setp.lt.u64 p, %0, %1; @p bra DONE;"
      "setp.lt.s64 before, %0, 0; @before not.b64 %0, %0; setp.ge.u64 p, %0, %1; @p sub.u64 %0, %0, %1;"
      "setp.lt.u64 p, %0, %1; @p bra NEAR; rem.u64 %0, %0, %1;"
      "NEAR: @before not.b64 %0, %0; @before add.u64 %0, %0, %1; DONE: }"
      : "+l"(i)
      : "l"(n));
  return i;
}
ACCEL_FN i64 mirror_index(i64 i, i64 n) {
  asm("{ .reg .pred p; .reg .u64 period; setp.lt.u64 p, %0, %1; @p bra DONE;"
      "abs.s64 %0, %0; add.u64 period, %1, %1; sub.u64 period, period, 2; max.u64 period, period, 1;"
      "setp.lt.u64 p, %0, period; @p bra NEAR; rem.u64 %0, %0, period;"
      "NEAR: sub.u64 period, period, %0; min.u64 %0, %0, period; DONE: }"
      : "+l"(i)
      : "l"(n));
  return i;
}

// `cvt` saturates, but only from f32 to 32 bits does it turn NaN into 0.
#define ACCEL_NATIVE_SATURATION
ACCEL_FN i32 saturate(f32 x, i32) { return __float2int_rz(x); }
ACCEL_FN u32 saturate(f32 x, u32) { return __float2uint_rz(x); }
ACCEL_FN i64 saturate(f32 x, i64) { return x == x ? __float2ll_rz(x) : 0; }
ACCEL_FN u64 saturate(f32 x, u64) { return x == x ? __float2ull_rz(x) : 0; }
ACCEL_FN i32 saturate(f64 x, i32) { return x == x ? __double2int_rz(x) : 0; }
ACCEL_FN u32 saturate(f64 x, u32) { return x == x ? __double2uint_rz(x) : 0; }
ACCEL_FN i64 saturate(f64 x, i64) { return x == x ? __double2ll_rz(x) : 0; }
ACCEL_FN u64 saturate(f64 x, u64) { return x == x ? __double2ull_rz(x) : 0; }

#define ACCEL_NATIVE_F16
ACCEL_FN f32 widen(f16 x) {
  f32 result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(u16(x)));
  return result;
}
ACCEL_FN f16 to_f16(f32 x) {
  u16 result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(x));
  return f16(result);
}

// The compiler would work in 16 bits, and then mask each operand and result.
#define ACCEL_BYTE_EXTREME(name)                                             \
  ACCEL_FN u8 name(u8 a, u8 b) {                                             \
    u32 result;                                                              \
    asm(#name ".u32 %0, %1, %2;" : "=r"(result) : "r"(u32(a)), "r"(u32(b))); \
    __builtin_assume(result < 256);                                          \
    return u8(result);                                                       \
  }
ACCEL_BYTE_EXTREME(min)
ACCEL_BYTE_EXTREME(max)

#if __CUDA_ARCH__ >= 800
#define ACCEL_NATIVE_BF16
ACCEL_FN bf16 to_bf16(f32 x) {
  u16 result;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(x));
  return bf16(result);
}

#define ACCEL_NATIVE_MIN_MAX
ACCEL_FN f32 min(f32 a, f32 b) {
  f32 result;
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}
ACCEL_FN f32 max(f32 a, f32 b) {
  f32 result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}
#endif

}  // namespace ops
#endif
