// The type rules of the scalar language: what lifts, what converts, and which type two operands share.
#pragma once

#include <accel/detail/element.hpp>

namespace accel::detail {

/// The answer of a rule that does not apply.
struct Invalid {};

template <class X>
struct Lift {
  using type = X;
};

template <class X>
using Unchecked = typename Lift<std::remove_cvref_t<X>>::type;

template <class T>
struct Lift<Exp<T>> {
  using type = T;
};
template <class T>
struct Lift<Acc<T, 0>> : Lift<Exp<T>> {};
template <class T>
struct Lift<Array<T, 0>> : Lift<Exp<T>> {};
template <class... X>
struct Lift<std::tuple<X...>> {
  using type = std::tuple<Unchecked<X>...>;
};
template <class A, class B>
struct Lift<std::pair<A, B>> {
  using type = std::pair<Unchecked<A>, Unchecked<B>>;
};
template <class X, std::size_t N>
struct Lift<std::array<X, N>> {
  using type = std::array<Unchecked<X>, N>;
};

/// What is accepted in place of an `Exp`.
template <class X>
concept Liftable = Element<Unchecked<X>>;

/// The element type of the `Exp` that X stands for.
template <class X>
using Lifted = std::conditional_t<Liftable<X>, Unchecked<X>, Invalid>;

/// Integer T holds all the values of integer U.
template <class T, class U>
concept Holds = Integer<T> && Integer<U> &&
                (std::is_signed_v<T> == std::is_signed_v<U> ? sizeof(T) >= sizeof(U)
                                                            : std::is_signed_v<T> && sizeof(T) > sizeof(U));

/// An `Exp<U>` may stand beside an `Exp<T>`, and becomes one.
template <class U, class T>
concept WidensTo = std::is_same_v<U, T> || Holds<T, U> || (Complex<T> && std::is_same_v<U, RealOf<T>>);

/// Includes the constants of unscoped enums.
template <class X>
concept HostInteger = Integer<X> || (std::is_enum_v<X> && std::is_convertible_v<X, int>);

/// A host number of type X may take the type T.
template <class X, class T>
concept AdaptsTo = (HostInteger<X> && (Number<T> || std::is_same_v<T, bool>)) ||
                   (Float<X> && (Float<T> || Complex<T>)) || (Complex<X> && Complex<T>);

/// `seed` is the stricter rule, under which only a plain `int` changes its type.
enum class Rule : bool { operand, seed };

template <class T, class X, Rule rule = Rule::operand>
constexpr bool converts();

template <class T, class X, Rule rule, std::size_t... K>
constexpr bool parts_convert(std::index_sequence<K...> /*parts*/) {
  return (converts<PartOf<K, T>, PartOf<K, X>, rule>() && ...);
}

/// Whether an X is accepted where an `Exp<T>` is wanted.
template <class T, class X, Rule rule>
constexpr bool converts() {
  if constexpr (std::is_same_v<X, T> || std::is_same_v<X, Exp<T>>) {
    return true;
  } else if constexpr (is_array<X> && Liftable<X>) {
    return converts<T, Exp<Lifted<X>>, rule>();
  } else if constexpr (Primitive<T> && rule == Rule::seed) {
    return (std::is_same_v<X, int> && AdaptsTo<X, T>) || (Holds<T, Lifted<X>> && Holds<Lifted<X>, T>);
  } else if constexpr (Primitive<T>) {
    return is_exp<X> ? WidensTo<Lifted<X>, T> : AdaptsTo<X, T>;
  } else if constexpr (Product<T> && form_of<X> == Form::tuple && arity<T> == arity<X>) {
    return parts_convert<T, X, rule>(std::make_index_sequence<arity<T>>{});
  } else if constexpr (form_of<T> == Form::optional) {
    return std::is_same_v<X, std::nullopt_t> || converts<typename T::value_type, X, rule>();
  } else {
    return false;
  }
}

template <class A, class B>
constexpr auto find_common();

/// The element type in which operands A and B meet, or `Invalid`.
template <class A, class B>
using CommonOfTwo = typename decltype(find_common<std::remove_cvref_t<A>, std::remove_cvref_t<B>>())::type;

template <class... A, class... B>
std::tuple<CommonOfTwo<A, B>...> common_parts(const std::tuple<A...>*, List<B...>);
template <class A0, class A1, class B0, class B1>
std::pair<CommonOfTwo<A0, B0>, CommonOfTwo<A1, B1>> common_parts(const std::pair<A0, A1>*, List<B0, B1>);
template <class A, std::size_t N, class B, class... Rest>
std::array<CommonOfTwo<A, B>, N> common_parts(const std::array<A, N>*, List<B, Rest...>);

template <class A, class B>
constexpr auto find_common() {
  if constexpr (std::is_same_v<A, B>) {
    return std::type_identity<Lifted<A>>{};
  } else if constexpr (is_exp<A> && converts<Lifted<A>, B>()) {
    return std::type_identity<Lifted<A>>{};
  } else if constexpr (is_exp<B> && converts<Lifted<B>, A>()) {
    return std::type_identity<Lifted<B>>{};
  } else if constexpr (is_exp<A> && std::is_floating_point_v<Lifted<A>> && Complex<B>) {
    return std::type_identity<std::complex<Lifted<A>>>{};
  } else if constexpr (is_exp<B> && Complex<A>) {
    return find_common<B, A>();
  } else if constexpr (form_of<A> == Form::tuple && form_of<B> == Form::tuple && arity<A> == arity<B> && arity<A> > 0) {
    return std::type_identity<Lifted<decltype(detail::common_parts(static_cast<const A*>(nullptr), PartsOf<B>{}))>>{};
  } else if constexpr (std::is_same_v<A, std::nullopt_t> || std::is_same_v<B, std::nullopt_t>) {
    using Other = std::conditional_t<std::is_same_v<A, std::nullopt_t>, B, A>;
    return std::type_identity<std::conditional_t<form_of<Other> == Form::optional, Lifted<Other>, Invalid>>{};
  } else {
    return std::type_identity<Invalid>{};
  }
}

template <class A, class... Rest>
struct Meeting {
  using type = Lifted<A>;
};
template <class A, class B>
struct Meeting<A, B> {
  using type = CommonOfTwo<A, B>;
};
template <class A, class B, class C>
struct Meeting<A, B, C> {
  // Host numbers take their type from an Exp, so one must be in the first pair.
  static constexpr bool early = is_exp<A> || is_exp<B>;
  using First = CommonOfTwo<A, std::conditional_t<early, B, C>>;
  using type = CommonOfTwo<std::conditional_t<Element<First>, Exp<First>, Invalid>, std::conditional_t<early, C, B>>;
};

/// The element type in which one to three operands meet, or `Invalid`.
template <class... Operand>
using Common = typename Meeting<Operand...>::type;

/// Whether the operands meet. If not, it fails to compile and says why.
template <class... Operand>
constexpr bool operands_meet() {
  constexpr bool meet = Element<Common<Operand...>>;
  constexpr bool float_beside_integer =
      (Float<Operand> || ...) && ((is_exp<Operand> && Integer<Lifted<Operand>>) || ...);
  constexpr bool all_host = (Primitive<Operand> && ...);
  static_assert(meet || !float_beside_integer,
                "accel: a host float cannot stand beside an integer Exp; use cast<T>(x)");
  static_assert(meet || !all_host, "accel: two host values must have the same type");
  static_assert(meet || float_beside_integer || all_host, "accel: the operands have different types; use cast<T>(x)");
  return meet;
}

}  // namespace accel::detail
