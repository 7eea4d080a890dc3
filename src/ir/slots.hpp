// Visits every node that a skeleton names, so that copying and printing need not know each skeleton.
#pragma once

#include <functional>

#include "ir/kernel.hpp"

namespace accel::ir {

enum class Role : std::uint8_t {
  extent,    ///< Known to the host at launch.
  variable,  ///< Bound by the skeleton.
  code,
};

/// Calls `visit` on each slot that is not `no_id`: extents before the variables that range over them.
void for_each_slot(Skeleton& skeleton, const std::function<void(const char* name, Role role, Id& id)>& visit);

}  // namespace accel::ir
