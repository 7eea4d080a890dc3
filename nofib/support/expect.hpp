// Checks on whole arrays and on errors. A failure names the caller's line and the first element that differs.
#pragma once

#include <accel/accel.hpp>

#include <complex>
#include <functional>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace nofib {

using Where = std::source_location;

/// The numbers in a list of elements of any type. `long double` holds every primitive exactly.
class Numbers {
 public:
  template <class T>
  explicit Numbers(const std::vector<T>& elements) {
    for (const T& element : elements) {
      add(element);
      ends_.push_back(numbers_.size());
    }
  }

  /// Empty if all agree. With no tolerance the sign of a zero counts; a NaN always matches a NaN.
  [[nodiscard]] std::string difference(const Numbers& wanted, double tolerance) const;

 private:
  template <class T>
  void add(const T& x) {
    if constexpr (std::is_arithmetic_v<T>) {
      numbers_.push_back(x);
    } else if constexpr (std::is_enum_v<T>) {
      add(static_cast<std::underlying_type_t<T>>(x));
    } else if constexpr (requires { x.imag(); }) {
      add(x.real());
      add(x.imag());
    } else if constexpr (requires { x.has_value(); }) {
      add(x.has_value());
      if (x) add(*x);
    } else if constexpr (requires { x.valueless_by_exception(); }) {
      add(x.index());
      std::visit([this](const auto& held) { this->add(held); }, x);
    } else if constexpr (requires { x.fields(); }) {
      add(x.fields());
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([this](const auto&... field) { (this->add(field), ...); }, x);
    } else {
      add(static_cast<float>(x));
    }
  }

  [[nodiscard]] std::string describe(std::size_t element) const;

  std::vector<long double> numbers_;
  std::vector<std::size_t> ends_;
};

/// One assertion, which holds if `complaint` is empty.
void report(const std::string& complaint, const Where& where);

/// The elements of an `Array`, or of an expression after running it.
template <class A>
auto values_of(const A& array) {
  if constexpr (requires { array.to_vector(); }) {
    return array.to_vector();
  } else {
    return accel::run(array).to_vector();
  }
}

/// The array has exactly this element type and these values.
template <class T, class A>
void expect_values(const A& array, const std::vector<T>& wanted, const Where& where = Where::current()) {
  const std::vector<T> actual = values_of(array);
  report(Numbers(actual).difference(Numbers(wanted), 0), where);
}

/// The same, and it has this shape.
template <class T, class A, auto N>
void expect_array(const A& array, const accel::Shape<N>& shape, const std::vector<T>& wanted,
                  const Where& where = Where::current()) {
  const accel::Array<T, N> actual = accel::run(array);
  report(actual.shape() == shape ? "" : "the shape differs", where);
  expect_values(actual, wanted, where);
}

/// Each number is within `tolerance` of the wanted one: relatively where that is above 1, else absolutely.
template <class T = double, class A>
void expect_near(const A& array, const std::vector<T>& wanted, double tolerance,
                 const Where& where = Where::current()) {
  report(Numbers(values_of(array)).difference(Numbers(wanted), tolerance), where);
}

/// `action` throws an `E` whose message has all of `mentions`.
template <class E>
void expect_error(const std::function<void()>& action, std::initializer_list<std::string_view> mentions = {},
                  const Where& where = Where::current()) {
  std::string complaint = "nothing was thrown";
  try {
    action();
  } catch (const E& error) {
    const std::string message = error.what();
    complaint.clear();
    for (const std::string_view mention : mentions) {
      if (message.find(mention) == std::string::npos) complaint = "no '" + std::string(mention) + "' in: " + message;
    }
  } catch (const std::exception& error) {
    complaint = std::string("another kind of error was thrown: ") + error.what();
  }
  report(complaint, where);
}

}  // namespace nofib
