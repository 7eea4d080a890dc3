// Scalar operations on the host, for constant folding and for the extents and arguments of kernels.
#pragma once

#include <span>

#include "ir/graph.hpp"

namespace accel::ir {

/// Whether `evaluate` covers the node: index arithmetic and the scalar operations that are exact, with no complex
/// number or 16-bit float in them.
bool can_evaluate(const Graph& graph, const Node& node);

Bits evaluate(const Graph& graph, const Node& node, std::span<const Bits> operands);

}  // namespace accel::ir
