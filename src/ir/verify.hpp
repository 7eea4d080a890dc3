// Checks that nodes have the operands and types that op.hpp gives them.
#pragma once

#include <string>

#include "ir/graph.hpp"

namespace accel::ir {

/// The first node that is malformed, as text, or nothing.
std::string find_malformed(const Graph& graph);

}  // namespace accel::ir
