// Every kind of node in a program, with its operands and its meaning.
//
// An array is flat and holds one primitive; shapes and tuples exist only in the front end. Sizes and indices are i64.
// Scalar operations are total. All that can go wrong is a `fault`, a `require`, an endless loop, or a `read` out of
// range, which whoever builds it must rule out by construction or by a `select`.
#pragma once

#include <cstdint>

namespace accel::detail {

// clang-format off
enum class Op : std::uint8_t {
  // Values from the host. None is complex.
  constant,  // imm: its bits. Part of the program's identity
  literal,   // a number of the user's. imm: 1 if it may be compiled in until it is seen to vary
  argument,  // a number that is never compiled in: an input's extent, or an argument of a compiled function
  input,     // (size): an array

  // Structure.
  binder,     // names the variables of one lambda
  index,      // (binder, extent): a variable that runs over 0..extent-1
  parameter,  // (binder), imm: its slot. An array is (binder, size)
  lambda,     // (binder, results...)
  tuple,      // (values...)
  result,     // (node with several results), imm: which

  // Scalars of one type. Half and BFloat16 have only cast and bit_cast; complex numbers only the three named for them.
  negate, abs,       // integers wrap
  bit_not,           // logical on booleans, as are bit_and, bit_or and bit_xor, which evaluate both sides
  popcount, count_leading_zeros, count_trailing_zeros,  // integer to i32
  sqrt, rsqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, logb,
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, tgamma, lgamma,
  floor, ceil, trunc, round, rint,
  cast,              // between any two types that are not complex; to boolean is `!= 0`
  bit_cast,          // between types of one size, neither boolean nor complex
  real, imag, make_complex,
  add, subtract, multiply,
  divide, modulo,    // integers truncate, and give 0 for a divisor of 0; modulo on floats is fmod
  min, max,          // NaN if either is; -0.0 is below 0.0; booleans too
  fmin, fmax, pow, atan2, hypot, remainder, copysign, nextafter,
  ldexp,             // (float, i32)
  bit_and, bit_or, bit_xor,
  shift_left, shift_right,  // (integer, i64)
  equal, not_equal, less, less_equal,
  fma,

  // Index arithmetic. What each promises holds wherever its value is used, and lets passes cancel them.
  in_range,  // (i, n): 0 <= i < n, for n >= 0
  ravel,     // (i, j, m): i * m + j. Promises 0 <= i and 0 <= j < m
  row_of,    // (p, m): p / m. Promises 0 <= p and 0 < m
  column_of, // (p, m): p % m. Promises the same
  clamp_index, mirror_index, wrap_index,  // (i, n): i brought into 0..n-1 by that boundary rule. Promises 0 < n
  bounded,   // (n, bound): n. Promises 0 <= n <= bound, so that memory can be set aside without waiting for n

  // Scalar control.
  select,   // (condition, a, b): only the chosen side is evaluated
  fault,    // (i64 values...): fails the run with its site's error. Of any type; compiled code carries on with zero
  require,  // (condition, i64 value, i64 values for the message...): `value`, or the site's error. A shape check:
            // unless it depends on a variable of scalar code, only `branch` guards it, `select` does not
  read,     // (array, index)
  iterate,  // (tuple of k first values, lambda(k parameters -> test, k next values)): a scalar while loop with k
            // results. The next values are evaluated only where the test holds
  reduce,   // (length, lambda(index -> k values), combiner, tuple of k seeds or of none): k results. Keeps order; the
            // seed enters once, on the left; with no seed and no element, zeros.
            // A combiner is lambda(k left parameters, k right parameters -> k values)

  // Arrays. Each has several results.
  generate,  // (size, lambda(index -> k values)). imm: 1 to store it, never fusing it into a consumer;
             // the passes also use 2, as `written_nested`
  scan,      // (size, length, stride, lambda(index -> restart, k values), combiner), imm: 1 from the right.
             // Sees the array as [size / (length * stride)][length][stride] and scans the middle axis, starting afresh
             // at each line's first element in scan order and wherever `restart` holds. The combiner takes its
             // operands in array order. 2k results: each element combined with all that precede it in its run, then
             // the same without the element itself, which is unspecified where a run starts
  permute,   // (size, lambda(index -> k defaults), count, lambda(index -> sent, target, k values), combiner or an empty
             // tuple to overwrite). `target` is in range where `sent` holds, and is used nowhere else
  filter,    // (size, lambda(index -> keep, k values)): k arrays of `size` that begin with the survivors, then an
             // array of one i64, their count
  reduce_segments,  // (size, count, array of count + 1 integer offsets, lambda(index -> k values), combiner, check):
             // k arrays of `count`; zeros for an empty segment. Offsets rise from 0 to `size`, unless the run has
             // failed or `check` fails it. That is an empty tuple, or lambda(index of an offset -> any value), which
             // has a fault somewhere exactly if they do not
  sort,      // (size, keys, tuple of k payload arrays): keys and payloads, ascending and stable by a key that is not
             // complex; -0.0 equals 0.0 and NaNs are last
  fft,       // (array, tuple of extents: the batch, then each transformed axis as the real side has it), imm: FftKind.
             // Unscaled. The complex side of a real transform has n / 2 + 1 in its last axis. No axis is empty
  matmul,    // (a, b, batch, m, n, k): [batch][m][k] times [batch][k][n], of floats or complex numbers
  loop,      // as `iterate`, run from the host: the state has arrays, and scalars for extents and counters
  branch,    // (condition, tuple, tuple): the arrays and scalars of one side; the other does not run
};
// clang-format on

enum class FftKind : std::uint8_t { forward, inverse, real_forward, real_inverse };

}  // namespace accel::detail
