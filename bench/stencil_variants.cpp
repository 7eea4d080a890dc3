// Stencils and their loops with other types, shapes, windows and boundaries.
#include <algorithm>
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;

template <class T, int fewer>
void five_points_of(Bench& b) {
  const auto five = [](auto at) { return at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1); };
  b.measure([&](auto x) { return stencil(x, boundary::mirror, five); }, square_of<T>(b, b.side() - fewer));
}

void box_wrapped(Bench& b, int reach) {
  const auto box = [&](auto at) {
    Exp<float> total(0.0F);
    for (int down = -reach; down <= reach; ++down) {
      for (int across = -reach; across <= reach; ++across) total += at(down, across);
    }
    return total;
  };
  b.measure([&](auto x) { return stencil(x, boundary::wrap, box); }, square_of<float>(b, b.side()));
}

void stencil_narrow(Bench& b) {
  const auto five = [](auto at) { return at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1); };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, five); }, filled<float>(b, Shape{b.length() / 16, 16}));
}

void stencil_few_rows(Bench& b) {
  const auto three = [](auto at) { return at(0, -1) + 2 * at(0, 0) + at(0, 1); };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, three); }, filled<float>(b, Shape{4, b.length() / 4}));
}

void stencil_colours(Bench& b) {
  const auto five = [](auto at) { return at(0, 0, 0) + at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0); };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, five); },
            filled<float>(b, Shape{b.side() / 2, b.side() / 2, 3}));
}

void stencil_guarded(Bench& b) {
  const auto peak = [](auto at) {
    return at(0, 0) > at(-1, 0) && at(0, 0) > at(1, 0) && at(0, 0) > at(0, -1) && at(0, 0) > at(0, 1);
  };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, peak); }, square_of<float>(b, b.side()));
}

void stencil_gradient(Bench& b) {
  const auto slopes = [](auto at) { return std::tuple{at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)}; };
  b.measure([&](auto x) { return unzip(stencil(cast<float>(x), boundary::constant(0), slopes)); },
            square_of<std::uint8_t>(b, b.side()));
}

/// Sums the neighbours that differ from the cell on at most `axes` axes.
void cube(Bench& b, Int full_side, int axes) {
  const auto around = [&](auto at) {
    Exp<float> total(0.0F);
    for (int k = 0; k < 27; ++k) {
      const std::array offset{k / 9 - 1, k / 3 % 3 - 1, k % 3 - 1};
      if (3 - std::ranges::count(offset, 0) <= axes) total += std::apply(at, offset);
    }
    return total;
  };
  const Int side = b.scaled(full_side, 3);
  b.measure([&](auto x) { return stencil(x, boundary::wrap, around); }, filled<float>(b, Shape{side, side, side}));
}

void stencil_1d(Bench& b) {
  const auto slope = [](auto at) { return at(-2) - 8 * at(-1) + 8 * at(1) - at(2); };
  b.measure([&](auto x) { return stencil(x, boundary::constant(0), slope); }, numbers<float>(b, 1));
}

constexpr int heat_rounds = 64;

template <class T, int fewer>
void heat_of(Bench& b) {
  const auto five = [](auto at) { return 0.2 * (at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)); };
  const auto step = [&](auto, auto state) { return stencil(state, boundary::mirror, five); };
  b.measure([&](auto x) { return for_loop(heat_rounds, x, step); }, square_of<T>(b, b.side() / 2 - fewer));
}

void heat_1d(Bench& b) {
  const auto three = [](auto at) { return 0.5 * at(0) + 0.25 * (at(-1) + at(1)); };
  const auto step = [&](auto, auto state) { return stencil(state, boundary::wrap, three); };
  b.measure([&](auto x) { return for_loop(heat_rounds, x, step); }, uniforms(b, b.length() / 4, 1));
}

void jacobi(Bench& b) {
  const auto relax = [](auto at, auto load) {
    return 0.25 * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) + load(0, 0));
  };
  const auto solve = [&](auto x, auto loads) {
    return for_loop(heat_rounds, x, [&](auto, auto state) {
      return stencil(state, boundary::constant(0), loads, boundary::clamp, relax);
    });
  };
  b.measure(solve, square_of<float>(b, b.side() / 2), square_of<float>(b, b.side() / 2));
}

void gray_scott(Bench& b) {
  const auto react = [](auto u, auto v) {
    const auto spread = [](auto at) { return at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * at(0, 0); };
    const auto rate = u(0, 0) * v(0, 0) * v(0, 0);
    return std::tuple{u(0, 0) + 0.16 * spread(u) - rate + 0.04 * (1 - u(0, 0)),
                      0.9 * v(0, 0) + 0.08 * spread(v) + rate};
  };
  const auto step = [&](auto, auto state) {
    return unzip(stencil(get<0>(state), boundary::wrap, get<1>(state), boundary::wrap, react));
  };
  const auto start = grid(b, b.side() / 2, b.side() / 2);
  b.measure([&](auto u, auto v) { return for_loop(heat_rounds, std::tuple{u, v}, step); }, start,
            run(b.backend(), start / 4));
}

/// A cross of this reach, or the whole box.
template <class T, int reach, bool whole>
void heat_window(Bench& b) {
  const auto mean = [](auto at) {
    Exp<T> total = at(0, 0);
    int cells = 1;
    for (int down = -reach; down <= reach; ++down) {
      for (int across = -reach; across <= reach; ++across) {
        if ((down == 0 && across == 0) || (!whole && down != 0 && across != 0)) continue;
        total += at(down, across);
        ++cells;
      }
    }
    return total * (T{1} / static_cast<T>(cells));
  };
  const auto step = [&](auto, auto state) { return stencil(state, boundary::clamp, mean); };
  b.measure([&](auto x) { return for_loop(heat_rounds, x, step); }, square_of<T>(b, b.side() / 2));
}

void game_of_life(Bench& b) {
  const auto rule = [](auto at) {
    const auto around = at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
    return cast<std::uint8_t>((around | at(0, 0)) == 3);
  };
  const auto step = [&](auto, auto state) { return stencil(state, boundary::wrap, rule); };
  b.measure([&](auto x) { return for_loop(heat_rounds, x, step); },
            run(b.backend(), square_of<std::uint8_t>(b, b.side() / 2) & 1));
}

}  // namespace

Workloads stencil_variant_workloads() {
  return {
      {"stencil_double", five_points_of<double, 0>, "stencil_2d"},
      {"stencil_bytes", five_points_of<std::uint8_t, 0>, "stencil_2d"},
      {"stencil_odd", five_points_of<float, 1>, "stencil_2d"},
      {"stencil_3x3", [](Bench& b) { box_wrapped(b, 1); }, "stencil_2d"},
      {"stencil_5x5", [](Bench& b) { box_wrapped(b, 2); }, "stencil_2d"},
      {"stencil_9x9", [](Bench& b) { box_wrapped(b, 4); }, "stencil_2d"},
      {"stencil_narrow", stencil_narrow, "stencil_2d"},
      {"stencil_few_rows", stencil_few_rows, "stencil_2d"},
      {"stencil_colours", stencil_colours, "stencil_2d"},
      {"stencil_guarded", stencil_guarded, "stencil_2d"},
      {"stencil_gradient", stencil_gradient, "stencil_2d"},
      {"stencil_3d_odd", [](Bench& b) { cube(b, 639, 1); }, "stencil_3d"},
      {"stencil_3x3x3", [](Bench& b) { cube(b, 640, 3); }, "stencil_3d"},
      {"stencil_3d_320", [](Bench& b) { cube(b, 320, 1); }, "stencil_3d"},
      {"stencil_3x3x3_320", [](Bench& b) { cube(b, 320, 3); }, "stencil_3d"},
      {"stencil_1d", stencil_1d, "stencil_2d"},
      {"heat_double", heat_of<double, 0>, "heat_large"},
      {"heat_odd", heat_of<float, 1>, "heat_large"},
      {"heat_1d", heat_1d, "heat_large"},
      {"jacobi", jacobi, "heat_large"},
      {"gray_scott", gray_scott, "heat_large"},
      {"heat_3x3_double", heat_window<double, 1, true>, "heat_large"},
      {"heat_reach_2", heat_window<float, 2, false>, "heat_large"},
      {"game_of_life", game_of_life, "heat_large"},
  };
}

}  // namespace bench
