// Applies a scalar function to every pair of some values, as data and as constants, which take different paths:
// the kernel's own arithmetic, the simplifier's identities, and the constant folder.
#pragma once

#include "support/nofib.hpp"

namespace nofib {

/// `f(k)` for the host number k that equals `index`.
template <class F>
auto choose(const Exp<Int>& index, Int count, F f) {
  auto chosen = f(0);
  for (Int k = 1; k < count; ++k) chosen = select(index == k, f(k), chosen);
  return chosen;
}

/// `f` takes two `Exp<T>` and returns what lifts to the result of `host`.
template <class T, class F, class Host>
void expect_all_pairs(const std::vector<T>& values, F f, Host host, const Where& where = Where::current()) {
  using Result = Exp<decltype(host(T{}, T{}))>;
  const Int n = std::ssize(values);
  const auto wanted = tabulate(n * n, [&](Int k) { return host(values[k / n], values[k % n]); });
  const auto data = vector_of(values);
  const auto with = [&](const Exp<Int>& index, bool constant, const std::function<Result(Exp<T>)>& use) {
    return constant ? choose(index, n, [&](Int k) { return use(Exp<T>(values[k])); }) : use(data(index));
  };
  for (const bool left_is_constant : {false, true}) {
    for (const bool right_is_constant : {false, true}) {
      CAPTURE(values, left_is_constant, right_is_constant);
      const auto table = generate(Shape{n, n}, [&](Exp<Int> i, Exp<Int> j) {
        return with(i, left_is_constant,
                    [&](Exp<T> a) { return with(j, right_is_constant, [&](Exp<T> b) { return Result(f(a, b)); }); });
      });
      expect_values(table, wanted, where);
    }
  }
}

/// The same for a function of one value.
template <class T, class F, class Host>
void expect_each(const std::vector<T>& values, F f, Host host, const Where& where = Where::current()) {
  using Result = Exp<decltype(host(T{}))>;
  const Int n = std::ssize(values);
  const auto wanted = mapped(values, host);
  expect_values(map(vector_of(values), f), wanted, where);
  INFO("as constants");
  const auto constants = [&](Exp<Int> i) { return choose(i, n, [&](Int k) { return Result(f(Exp<T>(values[k]))); }); };
  expect_values(generate(n, constants), wanted, where);
}

}  // namespace nofib
