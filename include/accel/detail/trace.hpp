// Calls the user's functions on expressions, and turns what they return into terms.
#pragma once

#include <accel/detail/arguments.hpp>

namespace accel::detail {

/// The arguments are copies, so that the function may take them in any way and change them.
template <class F, class... Argument>
auto call_user(F& f, Argument... arguments) {
  constexpr bool callable = requires { f(arguments...); };
  static_assert(callable,
                "accel: the function does not accept its arguments: it receives an Exp for each element and an "
                "Exp<Int> for each axis of an index, so declare them auto");
  if constexpr (!callable) {
    return 0;
  } else if constexpr (std::is_void_v<decltype(f(arguments...))>) {
    static_assert(never<F>, "accel: the function must return a value");
    return 0;
  } else {
    return f(arguments...);
  }
}

template <class F, std::size_t... K, class... Leading>
auto call_spread(F& f, [[maybe_unused]] Leaves index, std::index_sequence<K...> /*axes*/, const Leading&... leading) {
  return detail::call_user(f, leading..., from_term<Int>(index[K])...);
}

/// `f(leading..., i...)` for an index of rank N.
template <std::size_t N, class F, class... Leading>
auto call_at(F& f, Leaves index, const Leading&... leading) {
  return detail::call_spread(f, index, std::make_index_sequence<N>{}, leading...);
}

/// Makes a function that returns any typed value into one that returns its leaves.
template <class G>
struct Untyping {
  G typed;

  template <class... Argument>
  Terms operator()(const Argument&... arguments) const {
    return detail::leaves_of(typed(arguments...));
  }
};

template <class G>
Untyping(G) -> Untyping<G>;

/// The element that a typed function gives for these untyped arguments.
template <class G, class... Argument>
using ResultOf = ElementFor<decltype(std::declval<const G&>()(std::declval<const Argument&>()...))>;

/// The leaves of what a function returned where it had to be a T.
template <class T, class X>
Terms result_as(const X& result) {
  static_assert(converts<T, X>(), "accel: the function must return the type that it is given; use cast<T>(x)");
  if constexpr (converts<T, X>()) {
    return detail::leaves_as<T>(result);
  } else {
    return {};
  }
}

/// `op` as a BinaryFunction on elements of type T.
template <class T, class F>
auto combiner(F& op) {
  return [&op](Leaves left, Leaves right) {
    return detail::result_as<T>(detail::call_user(op, from_leaves<T>(left), from_leaves<T>(right)));
  };
}

/// `test` as a Measure of elements of type T.
template <class T, class F>
auto predicate(F& test) {
  return [&test](Leaves x) { return detail::condition_term(detail::call_user(test, from_leaves<T>(x))); };
}

}  // namespace accel::detail
