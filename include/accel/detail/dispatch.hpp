// Lets each scalar operation be written once and used on expressions, on arrays and on placeholders.
#pragma once

#include <accel/array.hpp>

#include <algorithm>

namespace accel::detail {

/// A value that is not known until the program runs.
template <class X>
concept Deferred = is_exp<X> || AnyArray<X> || is_formula<X>;

template <class X>
concept Operand = Deferred<X> || Liftable<X> || std::is_same_v<X, std::nullopt_t>;

/// Arguments for which our operators and functions, and not those of plain C++, are meant.
template <class... X>
concept Operands = (Deferred<X> || ...) && (Operand<X> && ...);

/// An `Array` as an `Acc`, so that it is looked up once; anything else as it is.
template <class X>
decltype(auto) prepared(const X& x) {
  if constexpr (AnyArray<X> && !std::is_same_v<X, AccLike<X>>) {
    return AccLike<X>(x);
  } else {
    return x;
  }
}

template <class X>
const ArrayTerm* array_in(const X& x) {
  if constexpr (AnyArray<X>) {
    return &Access::contents(x);
  } else {
    return nullptr;
  }
}

/// An array's element at a position; a scalar as it is.
template <class X>
decltype(auto) operand_at(const X& x, [[maybe_unused]] const Term& position) {
  if constexpr (AnyArray<X>) {
    return from_leaves<ElementOf<X>>(untyped::read_flat(Access::contents(x), position));
  } else {
    return x;
  }
}

/// The rank of the result of combining these operands element by element.
template <class... X>
constexpr std::size_t common_rank() {
  constexpr std::size_t rank = std::max({rank_of<X>...});
  static_assert(((rank_of<X> == 0 || rank_of<X> == rank) && ...),
                "accel: arrays combined element by element must have the same rank; use replicate or broadcast_to");
  return rank;
}

/// `f` of each element of operands that have been `prepared`.
template <class F, class... X>
auto elementwise(const Call& call, const F& f, const X&... operands) {
  const auto element = [&](const Term& position) { return f(detail::operand_at(operands, position)...); };
  return make_acc<ResultOf<decltype(element), Term>, common_rank<X...>()>(
      untyped::generate_flat(untyped::common_shape({detail::array_in(operands)...}, call), Untyping{element}, call));
}

template <class Operation, class... X>
auto apply_to_any(const Operation& operation, const X&... operands) {
  if constexpr ((AnyArray<X> || ...)) {
    return detail::elementwise({}, operation, detail::prepared(operands)...);
  } else {
    return operation(operands...);
  }
}

/// Applies `Operation`, a function of scalars: later if there is a placeholder, to each element if there is an array.
template <class Operation, class... X>
auto dispatch([[maybe_unused]] const Call& call, const X&... operands) {
  if constexpr ((is_formula<X> || ...)) {
    return Formula<Operation, X...>(Operation{}, operands...);
  } else if constexpr ((AnyArray<X> || ...)) {
    return detail::elementwise(call, Operation{}, detail::prepared(operands)...);
  } else {
    return Operation{}(operands...);
  }
}

}  // namespace accel::detail
