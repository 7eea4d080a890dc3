// Reads that are made early and stored, so that their array can be written over.
#pragma once

#include <unordered_map>

#include "passes/module.hpp"

namespace accel::passes {

/// What a saved read runs over: one element, or all the values of a `position` in its index.
struct SavedRead {
  Id position = no_id, extent = no_id;
  Id checks = no_id;  ///< Of the work that makes it. Like `extent`, they need no array.
};

/// The copy is made whatever guards the read, so nothing but the read itself may be able to do harm.
bool may_be_saved(const Graph& graph, const ir::Read& read);

/// Has each of these reads take a stored copy.
Module save_reads(const Module& module, const std::unordered_map<Id, SavedRead>& reads);

}  // namespace accel::passes
