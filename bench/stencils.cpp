// Workloads in which an element depends on its neighbours.
#include <algorithm>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;

Acc<float, 2> diffuse(const Acc<float, 2>& x) {
  return stencil(x, boundary::clamp,
                 [](auto at) { return 0.2 * (at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)); });
}

void stencil_2d(Bench& b) {
  b.measure([](auto x) { return diffuse(x); }, grid(b, b.side(), b.side()));
}

void stencil_3d(Bench& b) {
  const Int side = b.scaled(640, 3);
  const auto seven_points = [](auto at) {
    const auto faces = at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
    return (at(0, 0, 0) + faces) * (1.0 / 7);
  };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, seven_points); },
            run(b.backend(), reshape(uniforms(b, side * side * side, 1), Shape{side, side, side})));
}

void blur(Bench& b) {
  const auto along = [](int down, int across) {
    return [=](auto at) {
      const auto tap = [&](int k) { return at(k * down, k * across); };
      return (tap(-2) + 4 * tap(-1) + 6 * tap(0) + 4 * tap(1) + tap(2)) * (1.0 / 16);
    };
  };
  b.measure([&](auto x) { return stencil(stencil(x, boundary::clamp, along(0, 1)), boundary::clamp, along(1, 0)); },
            grid(b, b.side(), b.side()));
}

void heat(Bench& b, Int side, int steps) {
  b.measure([&](auto x) { return for_loop(steps, x, [](auto, auto state) { return diffuse(state); }); },
            grid(b, side, side));
}

void heat_small(Bench& b) { heat(b, std::min<Int>(256, b.side()), 1000); }
void heat_large(Bench& b) { heat(b, b.side() / 2, 64); }

void smoothlife(Bench& b) {
  const Int side = std::min<Int>(2048, b.side());
  const auto radius = generate(Shape{side, side}, [&](auto i, auto j) {
    return hypot(cast<float>(min(i, side - i)), cast<float>(min(j, side - j)));
  });
  const auto within = [&](float edge) { return map(radius, [&](auto r) { return clamp(edge - r, 0, 1); }); };
  const auto spectrum_of = [&](const Acc<float, 2>& weights) {
    return run(b.backend(), rfftn(weights / sum(weights)));
  };

  const auto rule = [](auto m, auto n) {
    const auto step_up = [](auto x, auto edge, double width) { return 1 / (1 + exp(-(x - edge) * (4 / width))); };
    const auto alive = step_up(m, 0.5, 0.147);
    const auto low = 0.278 + (0.267 - 0.278) * alive;
    const auto high = 0.365 + (0.445 - 0.365) * alive;
    return step_up(n, low, 0.028) * (1 - step_up(n, high, 0.028));
  };
  const auto step = [&](auto world, auto disc, auto ring) {
    const auto spectrum = rfftn(world);
    return zip_with(irfftn(spectrum * disc, side), irfftn(spectrum * ring, side), rule);
  };
  b.measure(step, run(b.backend(), grid(b, side, side) * 0.6), spectrum_of(within(7.5F)),
            spectrum_of(within(21.5F) * (1 - within(7.5F))));
}

}  // namespace

Workloads stencil_workloads() {
  return {{"stencil_2d", stencil_2d}, {"stencil_3d", stencil_3d}, {"blur", blur},
          {"heat_small", heat_small}, {"heat_large", heat_large}, {"smoothlife", smoothlife}};
}

}  // namespace bench
