// Graphs as text.
#pragma once

#include <string>

#include "ir/graph.hpp"

namespace accel::ir {

/// A constant as its value, and any other node as "%7".
std::string reference_to(const Graph& graph, Id id);

/// A line for each of these nodes that is not a constant.
std::string to_text(const Graph& graph, std::span<const Id> nodes);

}  // namespace accel::ir
