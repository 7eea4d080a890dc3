// The terms that stand for a strided array: a `generate` over its storage, which fuses into whatever reads it.
#pragma once

#include <accel/detail/runtime.hpp>

#include <unordered_map>

#include "runtime/layout.hpp"

namespace accel::runtime {

/// What a compiled function binds for an argument: its extents, the numbers of its layout if any, and its leaves.
struct InputTerms {
  std::vector<detail::Term> numbers, leaves;
};

/// The numbers of a layout, in the order that `InputTerms` has them after the extents.
std::vector<Int> numbers_of(const Layout& layout);

/// The elements of a placeholder with this shape, read through a layout. Adds what must be bound to `inputs`.
detail::Term strided_placeholder(const detail::ArrayTerm& placeholder, Spacing spacing, InputTerms& inputs);

using Replacements = std::unordered_map<const detail::TermNode*, detail::Term>;

/// The same expressions with some of their terms replaced.
std::vector<detail::ArrayTerm> substituted(std::vector<detail::ArrayTerm> arrays, Replacements replacements);

}  // namespace accel::runtime
