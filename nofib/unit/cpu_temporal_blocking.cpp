// Temporal blocking on the CPU gives the bits of single rounds.
#include <accel/accel.hpp>

#include "unit/has_cpu.hpp"

namespace nofib::cpu_temporal_blocking {
namespace {

using namespace accel;

constexpr int most_rounds = 37;

/// Returns the launches that the longest loop took, on the number of threads that needed most.
template <std::size_t N, class Step>
Int check_rounds(const Shape<N>& shape, const Step& step) {
  const Array<float, N> start = run(Backend::cpu(), reshape(random_uniform<float>(shape.size(), 3), shape));
  const auto once = compile(Backend::cpu(1), [&](Acc<float, N> grid) { return step(grid); });
  Int launches = 0;
  for (const int threads : {1, 2, 8}) {
    const Backend backend = Backend::cpu(threads);
    const auto looped = compile(backend, [&](Acc<float, N> a, auto rounds) {
      return for_loop(rounds, a, [&](auto, Acc<float, N> grid) { return step(grid); });
    });
    Array<float, N> wanted = start;
    for (int rounds = 1; rounds <= most_rounds; ++rounds) {
      wanted = once(wanted);
      if (rounds > 3 && rounds != most_rounds) continue;
      CAPTURE(shape.size(), threads, rounds);
      const auto before = backend.stats().kernels_launched;
      CHECK(bool(looped(start, rounds).to_vector() == wanted.to_vector()));
      launches = std::max<Int>(launches, backend.stats().kernels_launched - before);
    }
  }
  return launches;
}

}  // namespace

TEST_CASE("the CPU takes single rounds of a stencil where memory has no room for more") {
  if (!has_cpu()) return;
  constexpr std::size_t grid_bytes = 4 << 20;
  const Matrix<int> twos(Shape{1024, 1024}, std::vector<int>(1 << 20, 2));
  // No other test uses three threads, so this backend holds no memory yet.
  const Backend tight = Backend::cpu(3).with({.memory_limit = grid_bytes * 5 / 2});
  const auto step = [](auto, auto a) { return stencil(a, boundary::clamp, [](auto at) { return at(-1, 0) + 1; }); };
  CHECK(run(tight, for_loop(40, twos, step)).at(500, 500) == 42);
}

TEST_CASE("the CPU's passes hand older time levels on") {
  if (!has_cpu()) return;
  using Grid = Acc<std::uint32_t, 2>;
  const auto slant = [](const Grid& u) {
    return stencil(u, boundary::wrap, [](auto at) { return at(-1, 1) + 3U * at(1, 0); });
  };
  const auto check = [](const auto& step) {
    const auto bits = [](int seed) { return run(Backend::cpu(), random_bits(Shape{601, 515}, seed)); };
    const std::tuple start{bits(1), bits(2), bits(3)};
    const auto once = compile(Backend::cpu(1), [&](Grid a, Grid b, Grid c) { return step(a, b, c); });
    const Backend backend = Backend::cpu(2);
    const auto looped = compile(backend, [&](Grid a, Grid b, Grid c, Exp<int> rounds) {
      return for_loop(rounds, std::tuple{a, b, c}, [&](auto, auto state) { return std::apply(step, state); });
    });
    auto wanted = start;
    for (int rounds = 1; rounds <= 21; ++rounds) {
      CAPTURE(rounds);
      wanted = std::apply(once, wanted);
      const auto before = backend.stats().kernels_launched;
      const auto [a, b, c] = std::apply(looped, std::tuple_cat(start, std::tuple{rounds}));
      CHECK(backend.stats().kernels_launched - before <= 3);
      CHECK(bool(a.to_vector() == std::get<0>(wanted).to_vector()));
      CHECK(bool(b.to_vector() == std::get<1>(wanted).to_vector()));
      CHECK(bool(c.to_vector() == std::get<2>(wanted).to_vector()));
    }
  };
  check([&](const Grid& a, const Grid& b, const Grid& c) {
    return std::tuple{b, c, Grid(slant(a) + 5U * b - slant(c))};
  });
  check([&](const Grid& a, const Grid& b, const Grid& c) {
    return std::tuple{Grid(slant(a) - b), a, Grid(slant(c) + b)};
  });
  // Two copies of one level, and two grids that swap places, are no chain of levels.
  check([&](const Grid& a, const Grid& b, const Grid& c) { return std::tuple{Grid(slant(a) - b + 3U * c), a, a}; });
  check([&](const Grid& a, const Grid& b, const Grid& c) { return std::tuple{Grid(slant(a) - b + 3U * c), c, b}; });
}

TEST_CASE("the CPU takes several rounds of a stencil in one pass") {
  if (!has_cpu()) return;
  // Chaotic, so that one stale neighbour shows many rounds later.
  const auto stir = [](auto a, auto b, auto c) { return sin(3 * a + 2 * b - c); };
  const auto slanted = [&](auto at) { return stir(at(-2, 1), at(1, -3), at(0, 0)); };
  const auto cross = [&](auto at) { return stir(at(-1, 0), at(1, 0), at(0, 1)); };
  const auto wrapped = [&](auto a) { return stencil(a, boundary::wrap, slanted); };
  CHECK(check_rounds(Shape{1031, 1021}, wrapped) < most_rounds / 2);
  CHECK(check_rounds(Shape{700, 1024}, wrapped) < most_rounds / 2);
  CHECK(check_rounds(Shape{9001, 67}, [&](auto a) { return stencil(a, boundary::constant(1), slanted); }) <
        most_rounds / 2);
  CHECK(check_rounds(Shape{400'003}, [&](auto a) {
          return stencil(a, boundary::wrap, [&](auto at) { return stir(at(-30), at(1), at(0)); });
        }) < most_rounds / 2);
  CHECK(check_rounds(Shape{401, 37, 41}, [&](auto a) {
          return stencil(a, boundary::clamp, [&](auto at) { return stir(at(1, 0, -1), at(-1, 1, 0), at(0, 0, 1)); });
        }) < most_rounds / 2);
  const auto blend = [](auto at) { return (at(-1, 0) + at(1, 0) + at(0, 1)) / 3; };
  CHECK(check_rounds(Shape{800, 1000}, [&](auto a) {
          return stencil(stencil(a, boundary::wrap, blend), boundary::mirror, cross);
        }) < most_rounds / 2);

  // This reads further than its neighbours.
  const auto gap = [](auto at) { return abs(at(-1, 0) - at(0, 1)); };
  CHECK(check_rounds(Shape{700, 700}, [&](auto a) { return abs(stencil(a, boundary::clamp, gap) - transpose(a)); }) >=
        most_rounds);
}

}  // namespace nofib::cpu_temporal_blocking
