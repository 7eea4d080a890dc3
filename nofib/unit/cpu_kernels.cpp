// What the CPU backend promises beyond right answers: vector loops, and the same bits however the work is shared.
#include <accel/accel.hpp>

#include <malloc.h>

#include <cmath>
#include <random>

#include "cpu/plugin.hpp"
#include "unit/has_cpu.hpp"

namespace nofib::cpu_kernels {
namespace {

using namespace accel;
using namespace accel::placeholders;

template <class T>
Vector<T> uniform_between(Int n, T low, T high) {
  std::mt19937 engine(7);
  std::vector<T> values(static_cast<std::size_t>(n));
  for (T& value : values) value = std::uniform_real_distribution<T>(low, high)(engine);
  return Vector<T>(values);
}

/// Clang reports each loop that it was asked to vectorise and could not; here that is an error.
template <class Program>
void expect_vector_loops(const char* name, const Program& program) {
  INFO(name);
  const Explanation explanation = explain(Backend::cpu(), program);
  REQUIRE(explanation.skeletons == 1);
  const std::string functions = explanation.source.substr(explanation.source.find("struct Kernel"));
  CHECK(functions.find("ACCEL_UNROLLED") == std::string::npos);
  CHECK(functions.find("ACCEL_SCALAR") == std::string::npos);
  CHECK_NOTHROW(
      cpu::loaded_plugin().compile("#pragma clang diagnostic error \"-Wpass-failed\"\n" + explanation.source));
}

template <class T>
void expect_within_two_ulps(const Vector<T>& arguments, const Acc<T, 1>& results, long double (*exact)(long double)) {
  const std::vector<T> x = arguments.to_vector(), y = run(Backend::cpu(), results).to_vector();
  long double worst = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double wanted = exact(x[i]);
    const T rounded = static_cast<T>(wanted);
    if (y[i] == rounded || (std::isnan(y[i]) && std::isnan(rounded))) continue;
    const long double ulps = std::abs(y[i] - wanted) / (std::abs(rounded) - std::nextafter(std::abs(rounded), T(-1)));
    worst = ulps <= worst ? worst : std::isnan(ulps) ? INFINITY : ulps;
  }
  CHECK(worst <= 2);
}

}  // namespace

TEST_CASE("a loop of small arrays reuses the C library's memory") {
  if (!has_cpu()) return;
  const auto step = [](auto, auto state) {
    const auto [now, before] = state;
    return std::tuple{gather(now, cast<Int>(before)), now};
  };
  const auto looped = compile(Backend::cpu(1), [&](Acc<float, 1> a, Exp<int> rounds) {
    return std::get<0>(for_loop(rounds, std::tuple{a, a}, step));
  });
  const Vector<float> start(std::vector<float>(2049));
  looped(start, 2);
  const std::size_t before = ::mallinfo2().arena;
  for (int call = 0; call < 30; ++call) looped(start, 4096);
  CHECK(::mallinfo2().arena <= before + (8U << 20U));
}

TEST_CASE("a read that a row's lanes share is made once, and only if they need it") {
  if (!has_cpu()) return;
  const Vector<int> places{3, 70};
  const Vector<float> far{0.5F};
  const auto marked = generate(Shape{100'000, 80}, [&](auto row, auto column) {
    const auto mark = select(row < places.size(), cast<float>(places(row) == column), -1.0F);
    return exp(cast<float>(column * row % 2)) * select(row != 0, mark, far(row << 40));
  });
  const Matrix<float> result = run(Backend::cpu(), marked);
  CHECK(result.at(0, 3) == 0.5F);
  CHECK(result.at(1, 70) == 1);
  CHECK(result.at(1, 3) == 0);
  CHECK(result.at(99'999, 2) == -1);
  const auto plain = generate(Shape{1000, 800}, [&](auto row, auto column) {
    return select(row < places.size(), cast<float>(places(row) == column), -1.0F);
  });
  const std::string source = explain(Backend::cpu(), plain).source;
  CHECK(source.find(" shared", source.find("struct Kernel")) != std::string::npos);
}

TEST_CASE("the inner loops of CPU kernels vectorise") {
  if (!has_cpu()) return;
  const auto x = uniform_between(4096, 0.0F, 1.0F), y = uniform_between(4100, 0.0F, 1.0F);
  const auto m = run(Backend::cpu(), reshape(x, Shape{64, 64}));
  const auto then = [](auto a, auto b) { return std::tuple{get<0>(a) * get<0>(b), get<1>(a) * get<0>(b) + get<1>(b)}; };
  const auto halvings = [](auto v) {
    return get<1>(while_loop(
        std::tuple{v, 0}, [](auto s) { return get<0>(s) > 0.01; },
        [](auto s) { return std::tuple{get<0>(s) / 2, get<1>(s) + 1}; }));
  };
  const auto spin = [](auto v) { return make_complex(v, 1 - v) * make_complex(v, v); };
  expect_vector_loops("exp and log", select(x > 0.5, exp(x), log(x)));
  expect_vector_loops("checked reads", imap(x, [&](auto v, auto i) { return v * y(i + 3) + y(7); }));
  expect_vector_loops("rows and columns", imap(m, [&](auto v, auto i, auto j) { return v + y(i) * y(j); }));
  expect_vector_loops("complex numbers", map(x, spin));
  expect_vector_loops("a loop in lanes", map(x, halvings));
  expect_vector_loops("a sum", dot(x, x));
  expect_vector_loops("extremes", maximum(m, Axis{1}));
  expect_vector_loops("a scan of pairs", scan(zip(x, x), then));
  expect_vector_loops("a filter", filter(x, _1 < 0.5));
}

TEMPLATE_TEST_CASE("the CPU's exp and log are within two units in the last place", "", float, double) {
  if (!has_cpu()) return;
  using Limits = std::numeric_limits<TestType>;
  const TestType far = 1.2F * std::log(Limits::max()), infinity = Limits::infinity();
  const Vector<TestType> odd{0,
                             -TestType(0),
                             1,
                             -1,
                             infinity,
                             -infinity,
                             Limits::quiet_NaN(),
                             Limits::min(),
                             Limits::denorm_min(),
                             Limits::max()};
  const auto wide = uniform_between<TestType>(100'003, -far, far);
  for (const auto& x : {odd, wide, uniform_between<TestType>(100'003, 0, 2), run(Backend::cpu(), exp(wide))}) {
    expect_within_two_ulps<TestType>(x, exp(x), expl);
    expect_within_two_ulps<TestType>(x, log(x), logl);
  }
}

TEST_CASE("CPU results that are shared among threads have the same bits with any number of them") {
  if (!has_cpu()) return;
  constexpr Int height = 1031, width = 1021;
  const auto x = uniform_between(height * width, -1.0F, 1.0F);
  const auto m = run(Backend::cpu(), reshape(x, Shape{height, width}));
  const auto then = [](auto a, auto b) { return std::tuple{get<0>(a) * get<0>(b), get<1>(a) * get<0>(b) + get<1>(b)}; };
  const auto ripple = [](auto at) { return sin(at(-1, 0) * at(0, 1) + at(1, -1)); };
  const std::vector<Acc<float, 1>> programs{
      flatten(sum(sin(x))),
      sum(m, Axis{0}),
      scan(x, _1 + _2),
      std::get<1>(unzip(scan(zip(1 + x / 4096, x), then))),
      sum(x, segments(Vector<Int>{3, 0, 700'001, x.size() - 700'004})),
      filter(cos(x), _1 < 0.8),
      flatten(stencil(m, boundary::mirror, ripple)),
      flatten(abs(rfftn(slice(slice(m, 0, 256, Axis{0}), 0, 360)))),
  };
  for (const auto& program : programs) {
    const std::vector<float> alone = run(Backend::cpu(1), program).to_vector();
    for (const int threads : {2, 8}) {
      INFO("program " << &program - programs.data() << " on " << threads << " threads");
      CHECK(bool(run(Backend::cpu(threads), program).to_vector() == alone));
    }
  }
}

TEST_CASE("the CPU reports the first of many faults, whichever thread meets it") {
  if (!has_cpu()) return;
  const Vector<int> table{1, 2, 3};
  const auto program = generate(1 << 21, [&](auto i) { return table(select(i < 900'001, i % 3, i)); });
  for (const int threads : {1, 2, 8}) {
    CHECK_THROWS_WITH(run(Backend::cpu(threads), program), ContainsSubstring("900001"));
  }
}

TEST_CASE("the CPU algorithms that only large or awkward extents reach agree with the interpreter") {
  if (!has_cpu()) return;
  const Backend checked = Backend::cpu(8).with({.check = true});
  const auto x = run(Backend::cpu(), cast<int>(random_bits(140'000, 1) >> 8));
  const auto as = [&](Int height, Int width) { return reshape(take(x, height * width), Shape{height, width}); };
  const auto latest_odd = [](auto a, auto b) { return select(b % 2 == 1, b, a); };
  CHECK_NOTHROW(run(checked, scatter(x, fill(150'000, 1), x % 150'000, _1 + _2)));
  CHECK_NOTHROW(run(checked, scatter(x, fill(77, 1), x % 77, [](auto a, auto b) { return a + b + a * b; })));
  CHECK_NOTHROW(run(checked, transpose(as(131, 67)) + 1));
  CHECK_NOTHROW(run(checked, fold1(as(300, 70), latest_odd, Axis{0})));
  CHECK_NOTHROW(run(checked, fold(as(500, 42), 0, _1 + _2, Axis{1})));
  CHECK_NOTHROW(run(checked, scan(as(9000, 3), latest_odd, Axis{0}, from_right)));
  CHECK_NOTHROW(run(checked, fold(x, 0, latest_odd, segments(Vector<int>{0, 16384, 0, 5, 50'000, 73'611, 0}))));
}

TEST_CASE("CPU results that are streamed past the cache are whole") {
  if (!has_cpu()) return;
  constexpr Int size = 7'000'003;
  const auto kept = run(Backend::cpu(), filter(iota(size), _1 % 1000 != 0));
  const auto found = run(Backend::cpu(), kept * 3);
  REQUIRE(found.size() == size - 7001);
  const Int* const values = found.device_data();
  Int wrong = 0;
  for (Int i = 0; i < size - 7001; ++i) wrong += values[i] != 3 * (i + i / 999 + 1) ? 1 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("a CPU check that is made at the ends of a run names the first bad index") {
  if (!has_cpu()) return;
  const auto x = uniform_between(5000, 0.0F, 1.0F);
  CHECK_THROWS_WITH(run(Backend::cpu(), generate(3000, [&](auto i) { return x(3 * i + 4); })),
                    ContainsSubstring("5002"));
  CHECK_THROWS_WITH(run(Backend::cpu(), sum(generate(3000, [&](auto i) { return x(1234 - i); }))),
                    ContainsSubstring("-1"));
}

}  // namespace nofib::cpu_kernels
