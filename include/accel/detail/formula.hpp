// The expression templates behind `_1 * _2 + 1`.
#pragma once

#include <accel/detail/arguments.hpp>

namespace accel {
namespace detail {

template <class X>
inline constexpr bool is_formula = false;

/// What an operand of a formula stands for, given the formula's arguments.
template <class Operand, class... Argument>
decltype(auto) substitute_in(const Operand& operand, const Argument&... arguments) {
  if constexpr (is_formula<Operand>) {
    return operand(arguments...);
  } else if constexpr (AnyArray<Operand>) {
    static_assert(rank_of<Operand> == 0, "accel: a placeholder stands for a scalar, and cannot combine with an array");
    return operand();
  } else {
    return operand;
  }
}

/// Gives argument K.
template <std::size_t K>
struct NthArgument {};

}  // namespace detail

/// A function made of placeholders, operators and scalar functions. Hold it in `auto`.
template <class Operation, class... Operand>
class Formula {
 public:
  /// Used by the operators and functions that build formulas.
  constexpr explicit Formula(Operation operation, const Operand&... operands)
      : operation_(std::move(operation)), operands_(operands...) {}

  /// The value with these arguments in place of `_1`, `_2` and `_3`.
  template <class... Argument>
  auto operator()(const Argument&... arguments) const {
    return apply(std::index_sequence_for<Operand...>{}, arguments...);
  }

 private:
  template <std::size_t... K, class... Argument>
  auto apply(std::index_sequence<K...> /*operands*/, const Argument&... arguments) const {
    return operation_(detail::substitute_in(boost::hana::at_c<K>(operands_), arguments...)...);
  }

  Operation operation_;
  boost::hana::basic_tuple<Operand...> operands_;
};

/// A placeholder by itself.
template <std::size_t K>
class Formula<detail::NthArgument<K>> {
 public:
  /// The argument that it stands for, as an `Exp`.
  template <class... Argument>
  auto operator()(const Argument&... arguments) const {
    static_assert(K < sizeof...(Argument),
                  "accel: this placeholder is beyond the arguments that the function receives");
    return Exp(std::get<(K < sizeof...(Argument) ? K : 0)>(std::tie(arguments...)));
  }
};

template <class Operation, class... Operand>
inline constexpr bool detail::is_formula<Formula<Operation, Operand...>> = true;

}  // namespace accel
