// The total orders that sorting and the extremes put elements in.
#pragma once

#include "front/terms.hpp"

namespace accel::detail::untyped {

enum class NaNs : bool { first, last };

/// Whether `a` comes strictly before `b`, lexicographically. All NaNs tie, as do the two zeros.
Term precedes(Leaves a, Leaves b, NaNs nans);

/// Whether `Op::min` or `Op::max` of the two is `b` and not `a`.
Term second_wins(Op op, Leaves a, Leaves b);

}  // namespace accel::detail::untyped
