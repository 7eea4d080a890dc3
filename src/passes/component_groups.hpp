// Finds the arrays that have the same short axis as one that is stacked or taken apart, through the work and the loops
// between them.
#pragma once

#include <map>

#include "analysis/components.hpp"
#include "passes/module.hpp"

namespace accel::passes {

struct GroupMember {
  analysis::ComponentAxis axis;
  Id size = no_id;  ///< Of one component.
  Id group = no_id;
};

/// By `generate`, and by the parameter of an array loop. The builder's graph is that of the roots, and gains nodes.
std::map<Id, GroupMember> find_component_groups(Builder& builder, const Ids& roots);

}  // namespace accel::passes
