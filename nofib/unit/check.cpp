// `check` accepts what another correct backend could give, and nothing else. The answers here come from the host.
#include <accel/accel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "interpreter/interpreter.hpp"
#include "support/catch.hpp"

using namespace accel;
using namespace accel::placeholders;

namespace {

const std::string accepted = "accepted";

/// What `check` says if a backend answers `a` with these elements, and this shape if it is not the right one.
template <class T, std::size_t N>
std::string verdict(const Acc<T, N>& a, const std::vector<T>& elements, bool fast_math = false,
                    std::vector<Int> extents = {}) {
  const Shape<N> shape = run(Backend::interpreter(), a).shape();
  if (extents.empty()) extents.assign(shape.extents().begin(), shape.extents().end());
  const ir::Imported imported = ir::import_terms(detail::terms_of(a));
  std::vector<const void*> leaves;
  for (const ir::InputLeaf& input : imported.bindings.inputs)
    leaves.push_back(detail::host_leaf(input.array, input.leaf));
  const interpreter::Answer answer{extents, {elements.data()}};
  try {
    interpreter::check(imported.program, {imported.bindings.scalars, leaves, imported.bindings.sites.get()},
                       {&answer, 1}, fast_math);
  } catch (const CheckError& error) {
    return error.what();
  }
  return accepted;
}

template <class T, std::size_t N>
std::vector<T> reference(const Acc<T, N>& a) {
  return run(Backend::interpreter(), a).to_vector();
}

std::vector<float> uniform_floats(std::size_t count, float least, float most) {
  std::mt19937 random(5);
  std::vector<float> values(count);
  for (float& value : values) value = least + (most - least) * static_cast<float>(random() >> 8) * 0x1p-24F;
  return values;
}

template <class T, class F>
auto each(const std::vector<T>& values, F f) {
  std::vector<decltype(f(values[0]))> results;
  std::ranges::transform(values, std::back_inserter(results), f);
  return results;
}

float ulps_above(float x, int count) { return count == 0 ? x : ulps_above(std::nextafter(x, INFINITY), count - 1); }

}  // namespace

TEST_CASE("check names the first index that differs and both values", "[check]") {
  const Acc<Int, 2> a = reshape(iota(6) * 10, Shape{2, 3});
  CHECK(verdict(a, {0, 10, 20, 30, 40, 50}) == accepted);
  CHECK_THAT(verdict(a, {0, 10, 20, 31, 40, 51}),
             ContainsSubstring("index (1, 0): the backend gives 31 and the interpreter 30"));
  CHECK_THAT(verdict(a, {0, 10, 20, 30, 40, 50}, false, {3, 2}), ContainsSubstring("shape (3, 2)"));
  CHECK(verdict(fill(1, (Int{1} << 60) + 1), {Int{1} << 60}) != accepted);
}

TEST_CASE("check takes NaNs as equal, and infinities only if their signs are", "[check]") {
  const Acc<float, 1> a = Vector<float>{0, 1} / 0;
  CHECK(verdict(a, {NAN, INFINITY}) == accepted);
  CHECK(verdict(a, {-NAN, INFINITY}) == accepted);
  CHECK(verdict(a, {0, INFINITY}) != accepted);
  CHECK(verdict(a, {NAN, -INFINITY}) != accepted);
  CHECK(verdict(a, {NAN, NAN}) != accepted);
}

TEST_CASE("check allows a regrouped sum, but not a dropped element", "[check]") {
  for (const float least : {0.5F, -1.0F}) {
    const std::vector<float> values = uniform_floats(5000, least, 1);
    const Acc<float, 0> total = sum(Vector<float>(values));
    const float in_turn = std::accumulate(values.begin(), values.end(), 0.0F);
    CHECK(verdict(total, {in_turn}) == accepted);
    CHECK(verdict(total, {in_turn - 0.5F}) != accepted);

    const Acc<float, 1> running = scan(Vector<float>(values), _1 + _2);
    std::vector<float> sums(values.size());
    std::partial_sum(values.begin(), values.end(), sums.begin());
    CHECK(verdict(running, sums) == accepted);
    sums[1234] = sums[1233];
    CHECK_THAT(verdict(running, sums), ContainsSubstring("index 1234"));
  }
}

TEST_CASE("check allows for cancellation in a sum, and for none in a maximum", "[check]") {
  const Vector<float> values{1e30F, -1e30F, 1, 1};
  CHECK(verdict(sum(values), {0.0F}) == accepted);
  CHECK(verdict(sum(values), {1e28F}) != accepted);
  CHECK(verdict(maximum(concat(Vector<float>(uniform_floats(5000, 0, 1)), values)), {1.00001e30F}) != accepted);
}

TEST_CASE("check allows a fused multiply-add that changes every digit", "[check]") {
  const std::vector<float> values = uniform_floats(100, 1, 2);
  const Vector<float> x(values);
  const Acc<float, 1> residue = x * x - Vector<float>(each(values, [](float v) { return v * v; }));
  std::vector<float> fused = each(values, [](float v) { return std::fma(v, v, -(v * v)); });
  CHECK(verdict(residue, fused) == accepted);
  fused[40] = 1e-5F;
  CHECK_THAT(verdict(residue, fused), ContainsSubstring("index 40"));
}

TEST_CASE("check allows a few last places in a transcendental, and more under fast_math", "[check]") {
  const std::vector<float> values = uniform_floats(100, -1e-3F, 1e-3F);
  const Acc<float, 1> a = exp(Vector<float>(values)) - 1;
  CHECK(verdict(a, each(values, [](float v) { return ulps_above(std::exp(v), 4) - 1; })) == accepted);
  CHECK(verdict(a, each(values, [](float v) { return std::exp(v) - 1.0001F; })) != accepted);

  const Acc<float, 1> sine = sin(Vector<float>(values));
  const std::vector<float> rough = each(values, [](float v) { return std::sin(v) + 3e-7F; });
  CHECK(verdict(sine, rough) != accepted);
  CHECK(verdict(sine, rough, true) == accepted);
  CHECK(verdict(Vector<float>{1e-39F} * 1e10F, {0.0F}) != accepted);
  CHECK(verdict(Vector<float>{1e-39F} * 1e10F, {0.0F}, true) == accepted);
}

TEST_CASE("check allows a flip at a threshold, and only there", "[check]") {
  const Acc<float, 1> near_three = exp(log(Vector<float>{3, 3.5F}));
  for (const int whole : {2, 3}) {
    CHECK(verdict(cast<int>(near_three), {whole, 3}) == accepted);
    CHECK(verdict(select(near_three < 3, 2, 3), {whole, 3}) == accepted);
    CHECK(verdict(cast<int>(count(near_three >= 3)), {whole - 1}) == accepted);
  }
  CHECK(verdict(cast<int>(near_three), {3, 2}) != accepted);
  CHECK(verdict(floor(near_three), {5.0F, 3.0F}) != accepted);
  CHECK(verdict(count(near_three >= 3), {Int{0}}) != accepted);

  const Acc<float, 1> kept = filter(near_three, _1 >= 3);
  CHECK(verdict(kept, {3.5F}, false, {1}) == accepted);
  CHECK(verdict(kept, {3.0F, 3.5F}, false, {2}) == accepted);
  CHECK(verdict(kept, {3.0F, 3.5F, 3.5F, 3.5F}, false, {4}) != accepted);
}

TEST_CASE("check allows a chaotic loop to diverge, but not a steady one", "[check]") {
  static constexpr int limit = 300;
  std::vector<float> line = uniform_floats(400, -0.8F, -0.7F);
  line[0] = 1;
  const auto escape_time = [](Exp<float> c) {
    const auto [x, y, rounds] = while_loop(
        std::tuple{c, 0.2F, 0},
        [](auto state) {
          const auto [x, y, k] = state;
          return k < limit && x * x + y * y < 4;
        },
        [&](auto state) {
          const auto [x, y, k] = state;
          return std::tuple{x * x - y * y + c, 2 * x * y + 0.2F, k + 1};
        });
    return rounds;
  };
  std::vector<int> fused = each(line, [](float c) {
    int k = 0;
    for (float x = c, y = 0.2F; k < limit && std::fma(x, x, y * y) < 4; ++k) {
      std::tie(x, y) = std::pair{std::fma(x, x, -(y * y)) + c, std::fma(2 * x, y, 0.2F)};
    }
    return k;
  });
  const Acc<int, 1> times = map(Vector<float>(line), escape_time);
  REQUIRE(fused != reference(times));
  CHECK(verdict(times, fused) == accepted);
  ++fused[0];
  CHECK_THAT(verdict(times, fused), ContainsSubstring("index 0"));
}

TEST_CASE("check holds transforms and products to the scale of their terms", "[check]") {
  const Matrix<float> m(Shape{20, 20}, uniform_floats(400, -1, 1));
  for (const Acc<float, 2>& a : {matmul(m, m), irfft(rfft(m), 20)}) {
    CHECK(verdict(a, each(reference(a), [](float v) { return v + 2e-6F; })) == accepted);
    std::vector<float> one_wrong = reference(a);
    one_wrong[21] += 0.01F;
    CHECK_THAT(verdict(a, one_wrong), ContainsSubstring("index (1, 1)"));
  }
}

TEST_CASE("check accepts a sum that overflows in one grouping only", "[check]") {
  const Matrix<float> huge(Shape{1, 4}, std::vector{3e38F, 3e38F, -3e38F, -3e38F});
  const Matrix<float> ones(Shape{4, 1}, std::vector{1.0F, 1.0F, 1.0F, 1.0F});
  for (const float answer : {0.0F, INFINITY, NAN}) {
    CHECK(verdict(matmul(huge, ones), std::vector{answer}) == accepted);
    CHECK(verdict(sum(huge), std::vector{answer}) == accepted);
  }
  CHECK(verdict(matmul(huge / 8, ones), std::vector{INFINITY}) != accepted);
  CHECK(verdict(sum(huge / 8), std::vector{INFINITY}) != accepted);
}
