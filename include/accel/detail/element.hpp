// Which C++ types are elements, and how each is flattened into primitive leaves.
#pragma once

#include <accel/detail/forward.hpp>
#include <accel/detail/primitive.hpp>
#include <accel/float16.hpp>

#include <array>
#include <boost/hana/basic_tuple.hpp>
#include <complex>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace accel::detail {

template <class T>
constexpr Type primitive_type() {
  if constexpr (std::is_enum_v<T>) {
    return primitive_type<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Type::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    const auto first = static_cast<int>(std::is_signed_v<T> ? Type::i8 : Type::u8);
    return sizeof(T) > 8 ? Type::none : static_cast<Type>(first + std::countr_zero(sizeof(T)));
  } else {
    return Type::none;
  }
}

/// `Type::none` unless T is one leaf.
template <class T>
inline constexpr Type type_of = primitive_type<T>();
template <>
inline constexpr Type type_of<Half> = Type::f16;
template <>
inline constexpr Type type_of<BFloat16> = Type::bf16;
template <>
inline constexpr Type type_of<float> = Type::f32;
template <>
inline constexpr Type type_of<double> = Type::f64;
template <>
inline constexpr Type type_of<std::complex<float>> = Type::c64;
template <>
inline constexpr Type type_of<std::complex<double>> = Type::c128;

template <class T>
concept Primitive = type_of<T> != Type::none;
template <class T>
concept Integer = is_integer(type_of<T>) && !std::is_enum_v<T>;
template <class T>
concept Float = is_float(type_of<T>);
template <class T>
concept Complex = is_complex(type_of<T>);
template <class T>
concept Number = Integer<T> || Float<T> || Complex<T>;

/// The type of a complex number's parts; any other type itself.
template <class T>
using RealOf = std::conditional_t<Complex<T>, std::conditional_t<type_of<T> == Type::c64, float, double>, T>;

// The bases of public classes live apart, so that argument-dependent lookup finds none of `detail`'s functions.
namespace bases {

/// Specialised by ACCEL_RECORD with `Fields`, a struct of `Exp`s, and the pointers `members` and `fields`.
template <class T>
struct Record {};

}  // namespace bases

template <class... T>
struct List {
  static constexpr std::size_t size = sizeof...(T);
};

enum class Form : std::uint8_t { single, tuple, record, optional, variant };

/// The form of a type and, unless it is `single`, the types whose leaves make up its own.
template <class T>
struct Structure {
  static constexpr Form form = Form::single;
  using Parts = List<>;
};

template <Form f, class... T>
struct MadeOf {
  static constexpr Form form = f;
  using Parts = List<T...>;
};

template <class T, std::size_t>
using Repeat = T;
template <class T, std::size_t... K>
MadeOf<Form::tuple, Repeat<T, K>...> array_structure(std::index_sequence<K...>);
template <class... Member, class... Owner>
MadeOf<Form::record, Member...> record_structure(const boost::hana::basic_tuple<Member Owner::*...>&);

template <class... T>
struct Structure<std::tuple<T...>> : MadeOf<Form::tuple, T...> {};
template <class A, class B>
struct Structure<std::pair<A, B>> : MadeOf<Form::tuple, A, B> {};
template <class T, std::size_t N>
struct Structure<std::array<T, N>> : decltype(array_structure<T>(std::make_index_sequence<N>{})) {};
template <>
struct Structure<std::monostate> : MadeOf<Form::tuple> {};
template <class T>
struct Structure<std::optional<T>> : MadeOf<Form::optional, bool, T> {};
template <class... T>
struct Structure<std::variant<T...>> : MadeOf<Form::variant, std::uint8_t, T...> {
  static_assert(sizeof...(T) <= 256, "accel: a variant may have at most 256 alternatives");
};
template <class T>
  requires requires { typename bases::Record<T>::Fields; }
struct Structure<T> : decltype(record_structure(bases::Record<T>::members)){};

template <class T>
inline constexpr Form form_of = Structure<T>::form;
template <class T>
using PartsOf = typename Structure<T>::Parts;
template <class T>
inline constexpr std::size_t arity = PartsOf<T>::size;

/// A type that has all its parts at once.
template <class T>
concept Product = form_of<T> == Form::tuple || form_of<T> == Form::record;

/// Part K of a host tuple, pair, array or record.
template <std::size_t K, class T>
constexpr auto& host_part(T& value) {
  if constexpr (form_of<std::remove_const_t<T>> == Form::record) {
    return value.*boost::hana::at_c<K>(bases::Record<std::remove_const_t<T>>::members);
  } else {
    return std::get<K>(value);
  }
}

template <std::size_t K, class T>
using PartOf = std::remove_cvref_t<decltype(host_part<K>(std::declval<T&>()))>;

template <class F, std::size_t... K>
constexpr void for_each_of([[maybe_unused]] F& f, std::index_sequence<K...> /*positions*/) {
  (f(std::integral_constant<std::size_t, K>{}), ...);
}

/// Calls `f` with each of 0..N-1 as a constant.
template <std::size_t N, class F>
constexpr void for_each_below(F f) {
  detail::for_each_of(f, std::make_index_sequence<N>{});
}

template <class T, class Parts = PartsOf<T>>
struct Flattened;

template <class T, class... Part>
struct Flattened<T, List<Part...>> {
  static constexpr std::size_t count = form_of<T> == Form::single ? 1 : (Flattened<Part>::count + ... + 0);
  static constexpr bool valid = form_of<T> == Form::single ? Primitive<T> : (Flattened<Part>::valid && ...);
  static constexpr bool ordered = !Complex<T> && (Flattened<Part>::ordered && ...);

  static constexpr Type* list(Type* next) {
    if constexpr (form_of<T> == Form::single) *next++ = type_of<T>;
    ((next = Flattened<Part>::list(next)), ...);
    return next;
  }

  static constexpr std::array<Type, count> types() {
    std::array<Type, count> all{};
    if constexpr (count > 0) list(all.data());
    return all;
  }
};

template <class T>
concept Element = std::is_same_v<T, std::remove_cvref_t<T>> && Flattened<T>::valid;
/// An element with no complex number in it.
template <class T>
concept Ordered = Flattened<T>::ordered;

template <class T>
inline constexpr std::size_t leaf_count = Flattened<T>::count;
template <class T>
inline constexpr std::array<Type, leaf_count<T>> leaf_types = Flattened<T>::types();

}  // namespace accel::detail
