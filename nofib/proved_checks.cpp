// A check that the extents of a run make needless is left out of its kernels, and comes back when they do not.
#include "support/nofib.hpp"

namespace nofib {
namespace {

template <class Program>
bool has_checks(const Program& program) {
  return explain(program).ir.find("fault") != std::string::npos;
}

TEST_CASE("checks that cannot fail are left out", "[checks]") {
  const Vector<int> a = vector_of(random_between(100, 0, 9));
  const auto reading = [&](auto index) { return generate(50, [&](Exp<Int> i) { return a(index(i)); }); };
  CHECK_FALSE(has_checks(reading([](auto i) { return (2 * i) + 1; })));
  CHECK_FALSE(has_checks(reading([](auto i) { return 99 - (i / 3); })));
  CHECK_FALSE(has_checks(reading([](auto i) { return (i * i) % 100; })));
  CHECK_FALSE(has_checks(reading([&](auto i) { return clamp(a(i), 0, 99); })));
  CHECK_FALSE(has_checks(unit(for_loop(a.size(), 0, [&](auto i, auto total) { return total + a(i); }))));
  CHECK(has_checks(reading([](auto i) { return (2 * i) + 2; })));
  CHECK(has_checks(reading([&](auto i) { return a(i); })));
  CHECK(has_checks(unit(for_loop(101, 0, [&](auto i, auto total) { return total + a(i); }))));
}

TEST_CASE("an index that wraps around is still checked", "[checks]") {
  const Vector<int> a = vector_of(random_between(200, 0, 9));
  const auto reading = [&](auto index) { return generate(200, [&](Exp<Int> i) { return a(index(i)); }); };
  CHECK_THROWS_AS(run(reading([](auto i) { return cast<std::int8_t>(i); })), IndexError);
  CHECK_THROWS_AS(run(reading([](auto i) { return min(i << 62, 5); })), IndexError);
  CHECK_THROWS_AS(run(reading([](auto i) { return (i - 1) % 7; })), IndexError);
  CHECK_THROWS_AS(run(reading([](auto i) { return max(cast<std::uint64_t>(i) - 1U, 3U); })), IndexError);
}

TEST_CASE("a check comes back in a call that needs it", "[checks]") {
  const auto strided = compile([](Acc<int, 1> a, Exp<Int> count, Exp<Int> divisor) {
    return generate(count, [&](Exp<Int> i) { return a(((4 * i) + 2) / divisor); });
  });
  const Vector<int> a{10, 11, 12, 13};
  CHECK(strided(a, Int{0}, Int{0}).size() == 0);
  CHECK(strided(a, Int{2}, Int{2}).to_vector() == std::vector{11, 13});
  CHECK_THROWS_AS(strided(a, Int{3}, Int{2}), IndexError);
  CHECK_THROWS_AS(strided(a, Int{1}, Int{0}), ArithmeticError);
  CHECK_THROWS_AS(strided(a, Int{1}, Int{-2}), IndexError);
  CHECK(strided(a, Int{3}, Int{3}).to_vector() == std::vector{10, 12, 13});
}

}  // namespace
}  // namespace nofib
