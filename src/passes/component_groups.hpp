// Finds the arrays that have the same short axis as one that is stacked or taken apart, through the work and the loops
// between them.
#pragma once

#include <map>
#include <set>

#include "analysis/components.hpp"
#include "passes/module.hpp"

namespace accel::passes {

struct GroupMember {
  analysis::ComponentAxis axis;
  Id size = no_id;  ///< Of one component.
  Id group = no_id;
};

struct ComponentGroups {
  std::map<Id, GroupMember> members;  ///< By `generate`, and by the parameter of an array loop.
  std::set<Id> sparse;                ///< What is no member, as its updates in place cost less than one pass.
};

/// The builder's graph is that of the roots, and gains nodes.
ComponentGroups find_component_groups(Builder& builder, const Ids& roots);

}  // namespace accel::passes
