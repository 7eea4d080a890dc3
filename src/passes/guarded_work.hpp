// Finds the element-wise work that a `select` on arrays guards.
#pragma once

#include "passes/module.hpp"

namespace accel::passes {

/// By node: whether it is a `generate` that is only ever read element for element, on one side of a `select`.
std::vector<bool> find_guarded_work(const Module& module, const Ids& order);

}  // namespace accel::passes
