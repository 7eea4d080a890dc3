// The arrays that are only ever changed a few rows or elements at a time, in memory that was there before.
#pragma once

#include <set>

#include "ir/vocabulary.hpp"

namespace accel::analysis {

using namespace ir::vocabulary;

/// Such updates of an input, and the parameters of loops that make no others, with those. `order` has operands first.
std::set<Id> find_sparse_updates(Builder& b, const Ids& order);

}  // namespace accel::analysis
