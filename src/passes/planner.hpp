// The last stage of the pipeline: from a module to a plan.
#pragma once

#include "passes/module.hpp"
#include "passes/plan.hpp"

namespace accel::passes {

Plan plan_module(Module module, const Settings& settings);

}  // namespace accel::passes
