// The names of operations and types, for printers and messages.
#include <array>

#include "ir/graph.hpp"

namespace accel::ir {

const char* name_of(Op op) {
  // clang-format off
  static constexpr std::array names{
      "constant", "literal", "argument", "input", "binder", "index", "parameter", "lambda", "tuple", "result",
      "negate", "abs", "bit_not", "popcount", "count_leading_zeros", "count_trailing_zeros", "sqrt", "rsqrt", "cbrt",
      "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logb", "sin", "cos", "tan", "asin", "acos", "atan",
      "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "tgamma", "lgamma", "floor", "ceil", "trunc",
      "round", "rint", "cast", "bit_cast", "real", "imag", "make_complex", "add", "subtract", "multiply", "divide",
      "modulo", "min", "max", "fmin", "fmax", "pow", "atan2", "hypot", "remainder", "copysign", "nextafter", "ldexp",
      "bit_and", "bit_or", "bit_xor", "shift_left", "shift_right", "equal", "not_equal", "less", "less_equal", "fma",
      "in_range", "ravel", "row_of", "column_of", "clamp_index", "mirror_index", "wrap_index", "bounded", "select",
      "fault", "require", "read", "iterate", "reduce", "generate", "scan", "permute", "filter", "reduce_segments",
      "sort", "fft", "matmul", "loop", "branch"};
  // clang-format on
  static_assert(names.size() == static_cast<std::size_t>(Op::branch) + 1);
  return names.at(static_cast<std::size_t>(op));
}

const char* name_of(Type type) {
  static constexpr std::array names{"none", "bool", "i8",  "i16",  "i32", "i64", "u8",  "u16",
                                    "u32",  "u64",  "f16", "bf16", "f32", "f64", "c64", "c128"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace accel::ir
