// The algebraic rules that the builder applies to each node that it makes.
#pragma once

#include "ir/builder.hpp"

namespace accel::ir {

/// A simpler node with the same value, or `no_id`. May put the operands of `node` in their canonical order.
Id simplify(Builder& builder, Node& node);

}  // namespace accel::ir
