// The meaning of each scalar operation.
#pragma once

#include <array>

#include "interpreter/value.hpp"

namespace accel::interpreter {

/// The operands of a scalar operation; those that it does not have are zero.
using Operands = std::array<Scalar, 3>;

struct Operation {
  Op op = Op::constant;
  Type result = Type::none;
  std::array<Type, 3> operands{};  ///< `Type::none` past the last.
};

/// Covers the scalar operations and the index arithmetic of op.hpp. Total, even where a promise is broken.
Scalar apply_scalar(const Operation& operation, const Operands& x);

}  // namespace accel::interpreter
