// Arrays that are stacked along a short axis and taken apart again cost what a tuple of arrays does.
#include <accel/arrange.hpp>
#include <accel/give_up.hpp>
#include <accel/part.hpp>

#include "support/nofib.hpp"

namespace nofib::components {
namespace {

using Line = Acc<int, 1>;
using Rows = Acc<int, 2>;

Matrix<int> numbers(Int rows, Int columns) {
  return array_of(Shape{rows, columns}, random_between(rows * columns, 1, 99));
}

int count_of(const std::string& text, const std::string& ir) {
  int count = 0;
  for (auto at = ir.find(text); at != std::string::npos; at = ir.find(text, at + 1)) ++count;
  return count;
}

/// The launches of one more round.
template <class Loop>
Int launches_of_round(const Loop& loop) {
  const auto launches = [&](int rounds) {
    const auto before = backend().stats().kernels_launched;
    run(backend().with({.check = true}), loop(rounds));
    return static_cast<Int>(backend().stats().kernels_launched - before);
  };
  return launches(4) - launches(3);
}

TEST_CASE("stages that stack their components and pick them again are one pass", "[plan][components][one process]") {
  const bool is_first = GENERATE(true, false);
  const Axis axis{is_first ? 0 : 1};
  const auto slope = [&](const Rows& s) {
    const Line x = pick(s, 0, axis), y = pick(s, 1, axis), z = pick(s, 2, axis);
    return stack(10 * (y - x), x * (28 - z) - y, x * y - 3 * z, axis);
  };
  const auto start = is_first ? numbers(3, 50) : numbers(50, 3);
  CHECK(launches_of_round([&](int rounds) {
          return for_loop(rounds, start, [&](auto, Rows s) {
            const Rows a = slope(s), b = slope(s + a), c = slope(s + b);
            return s + a + 2 * b + c * replicate(fold(s * s, 0, _1 + _2, axis), 3, axis);
          });
        }) == 0);
}

TEST_CASE("a loop takes the short axis of a large input apart, and other shapes still run",
          "[plan][components][one process]") {
  const auto pulled = [](const Rows& start, const Exp<int>& rounds) {
    return for_loop(rounds, start,
                    [](auto, Rows x) { return x - replicate(fold(x * x, 0, _1 + _2, Axis{1}), x.extent(1), Axis{1}); });
  };
  CHECK(launches_of_round([&](int rounds) { return pulled(numbers(400, 3), rounds); }) == 0);
  const auto compiled = compile([&](Rows x) { return pulled(x, 3); });
  for (const Int width : {3, 2, 4, 7, 3, 0, 1}) {
    CAPTURE(width);
    const Matrix<int> start = numbers(600, width);
    expect_values(compiled(start), run(Backend::interpreter(), pulled(start, 3)).to_vector());
  }
}

TEST_CASE("a loop that needs its stack whole keeps it so, and updates it in place", "[plan][components]") {
  const auto start = stack(pick(numbers(2, 500), 0, Axis{0}), pick(numbers(2, 500), 1, Axis{0}));
  const auto scattered = for_loop(9, start, [](auto k, Rows s) {
    return scatter(unit(s(0, k) + s(1, k)), s, unit(std::tuple{k % 2, k + 1}), _1 + _2);
  });
  const auto by_row =
      for_loop(9, start, [](auto k, Rows s) { return update(s, Part{k % 2, k}, s(0, k + 1) + s(1, k)); });
  for (const Rows& looped : {scattered, by_row}) {
    CHECK_NOTHROW(run(backend().with({.check = true}), looped));
    if (backend().name() != "interpreter") CHECK_THAT(explain(looped).ir, ContainsSubstring(", in place\n"));
  }
}

TEST_CASE("rows are updated in place, and a history leaves its loop's components apart",
          "[plan][components][one process]") {
  if (backend().name() == "interpreter") return;
  const auto few_rows =
      compile([](Rows a) { return for_loop(4, a, [](auto k, Rows s) { return update(s, Part{k + 1, 2}, s(k, 0)); }); });
  Matrix<int> big = run(use(numbers(100'000, 3)) + 0);
  const int moved = big.at(3, 0);
  CHECK(count_of("map kernel",
                 explain(for_loop(4, big, [](auto k, Rows s) { return update(s, Part{k + 1, 2}, s(k, 0)); })).ir) <= 2);
  CHECK(few_rows(give_up(big)).at(4, 2) == moved);

  const auto with_history = [](int rounds) {
    const auto step = [](auto k, auto state) {
      const auto [y, history] = state;
      const Line a = pick(y, 0, Axis{1}), b = pick(y, 1, Axis{1});
      const Rows next = y + stack(a * b, b - a, Axis{1}) * replicate(fold(y * y, 0, _1 + _2, Axis{1}), 2, Axis{1});
      return std::tuple{next, update(history, Part{k}, next)};
    };
    return std::get<1>(for_loop(rounds, std::tuple{use(numbers(50, 2)), fill(Shape{40, 50, 2}, 0)}, step));
  };
  CHECK(launches_of_round(with_history) <= 2);
  CHECK(count_of(", in place\n", explain(with_history(4)).ir) == 3);
}

TEST_CASE("a fault among components is that of the first element", "[plan][components][errors][one process]") {
  // Any of a GPU's threads may report first.
  const bool has_order = !backend().name().starts_with("cuda");
  const Vector<int> xs{1, 1, 0, 1}, ys{1, 0, 1, 1};
  const Rows quotients = imap(stack(xs, ys, Axis{1}), [](auto x, auto i, auto j) { return cast<int>(10 * i + j) / x; });
  expect_error<ArithmeticError>([&] { run(std::tuple{quotients, pick(quotients, 0, Axis{1})}); },
                                {has_order ? "division of 11 by zero" : "by zero"});
}

}  // namespace
}  // namespace nofib::components
