// Folds as plain scalar code.
#pragma once

#include <functional>

#include "ir/vocabulary.hpp"

namespace accel::passes {

using namespace ir::vocabulary;

inline Ids combine_terms(Builder& b, Id combiner, const Ids& totals, const Ids& terms) {
  Ids operands = totals;
  append(operands, terms);
  return ir::fuse_summands(b, totals, terms, ir::apply(b, combiner, operands));
}

/// Combines the seed, if there is one, with the element at each position in turn.
inline Ids unrolled_fold(Builder& b, Int length, Id combiner, Ids seed,
                         const std::function<Ids(Id position)>& element) {
  Ids totals = std::move(seed);
  for (Int position = 0; position < length; ++position) {
    const Ids terms = element(b.integer(position));
    totals = totals.empty() ? terms : combine_terms(b, combiner, totals, terms);
  }
  return totals;
}

}  // namespace accel::passes
