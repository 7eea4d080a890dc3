// The CPU backend's own FFT and matrix product, for machines without FFTW and CBLAS, against the interpreter.
#include <accel/accel.hpp>

#include <complex>

#include "cpu/fft.hpp"
#include "cpu/matmul.hpp"
#include "support/catch.hpp"

namespace nofib::cpu_libraries {
namespace {

using namespace accel;
using detail::FftKind;
using Complex = std::complex<double>;

std::optional<cpu::Team> team_if_built() {
  try {
    return cpu::Team(0);
  } catch (const BackendError& error) {
    WARN("Skipped: " << error.what());
    return std::nullopt;
  }
}

template <class T>
double farthest_apart(const std::vector<T>& found, const std::vector<T>& wanted, double scale = 1) {
  double farthest = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const double distance = std::abs(found.at(i) / scale - wanted[i]);
    farthest = std::isnan(distance) ? INFINITY : std::max(farthest, distance);
  }
  return farthest;
}

template <class T, auto N>
std::vector<T> interpreted(const Acc<T, N>& a) {
  return run(Backend::interpreter(), a).to_vector();
}

template <class T, auto N>
Acc<Complex, N> with_imaginary_parts(const Acc<T, N>& a) {
  return map(a, [](auto x) { return make_complex(x, 1 - x * x); });
}

}  // namespace

TEST_CASE("the CPU transforms without FFTW") {
  const auto team = team_if_built();
  if (!team) return;
  const auto extents = GENERATE(std::array<Int, 2>{1, 1}, std::array<Int, 2>{8, 16}, std::array<Int, 2>{6, 35});
  const Acc<double, 2> reals = random_uniform<double>(Shape{extents[0], extents[1]}, 1);
  const Acc<Complex, 2> numbers = with_imaginary_parts(reals);
  const auto size = static_cast<double>(extents[0] * extents[1]);
  const auto expect = [&](FftKind kind, const auto& input, const auto& expected, double scale) {
    const auto values = interpreted(input);
    const auto wanted = interpreted(expected);
    std::remove_const_t<decltype(wanted)> found(wanted.size());
    cpu::run_fft({kind, ir::Type::c128, 1, extents, values.data(), found.data()}, *team, runtime::allocate_host,
                 cpu::Libraries::none);
    CHECK(farthest_apart(found, wanted, scale) < 1e-11);
  };
  expect(FftKind::forward, numbers, fftn(numbers), 1);
  expect(FftKind::inverse, numbers, ifftn(numbers), size);
  expect(FftKind::real_forward, reals, rfftn(reals), 1);
  expect(FftKind::real_inverse, rfftn(reals), reals, size);
}

TEST_CASE("the CPU multiplies matrices without CBLAS") {
  const auto team = team_if_built();
  if (!team) return;
  constexpr Int batch = 2, m = 35, n = 70;
  const Int k = GENERATE(0, 3, 133);
  runtime::Counters counters;
  cpu::Matmul multiplier(counters);
  cpu::Execution execution(*team, 1, runtime::allocate_host);
  const auto expect = [&](ir::Type type, const auto& a, const auto& b) {
    const auto left = interpreted(a), right = interpreted(b), wanted = interpreted(matmul(a, b));
    auto found = wanted;
    std::ranges::fill(found, NAN);
    multiplier.run({type, batch, m, n, k, left.data(), right.data(), found.data()}, execution, cpu::Libraries::none);
    CHECK(farthest_apart(found, wanted) < 1e-11);
  };
  const Acc<double, 3> a = random_uniform<double>(Shape{batch, m, k}, 1),
                       b = random_uniform<double>(Shape{batch, k, n}, 2);
  expect(ir::Type::f64, a, b);
  expect(ir::Type::c128, with_imaginary_parts(a), with_imaginary_parts(b));
}

}  // namespace nofib::cpu_libraries
