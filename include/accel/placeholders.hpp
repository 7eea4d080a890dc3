// `_1`, `_2` and `_3`, from which operators and scalar functions make functions.
#pragma once

#include <accel/detail/formula.hpp>

namespace accel::placeholders {

/// A function's first argument.
inline constexpr Formula<detail::NthArgument<0>> _1{};
/// A function's second argument.
inline constexpr Formula<detail::NthArgument<1>> _2{};
/// A function's third argument.
inline constexpr Formula<detail::NthArgument<2>> _3{};

}  // namespace accel::placeholders
