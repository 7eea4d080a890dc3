// The workloads again with other types, sizes, operators, windows, boundaries and keys, to show that their speed
// belongs to the skeletons.
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

/// As many bytes as a plain workload has in floats.
template <class T>
Vector<T> numbers(const Bench& b, std::uint32_t seed, Int fewer = 0) {
  const Int n = b.length() * 4 / Int{sizeof(T)} - fewer;
  return run(b.backend(), generate(n, [&](auto i) { return cast<T>(hash(i, seed) % 128); }));
}

template <class T>
Matrix<T> square_of(const Bench& b, Int side) {
  return run(b.backend(),
             generate(Shape{side, side}, [&](auto i, auto j) { return cast<T>(hash(i * side + j, 1) % 32); }));
}

template <class T>
void saxpy_of(Bench& b) {
  b.measure([](auto x, auto y) { return 3 * x + y; }, numbers<T>(b, 1, 3), numbers<T>(b, 2, 3));
}

void saxpy_unaligned(Bench& b) {
  b.measure([](auto x, auto y) { return 2.5 * drop(x, 1) + drop(y, 1); }, numbers<float>(b, 1), numbers<float>(b, 2));
}

void saxpy_records(Bench& b) {
  const auto scale = [](auto record) {
    auto [weight, count, tag] = record;
    return std::tuple{2.5 * weight, count + 1, tag ^ 1};
  };
  const auto x = keys(b, b.length() / 4, 1, 128);
  const auto [weights, counts, tags] = run(b.backend(), std::tuple{cast<double>(x), x + 1, cast<std::uint8_t>(x)});
  b.measure([&](auto w, auto c, auto t) { return unzip(map(zip(w, c, t), scale)); }, weights, counts, tags);
}

template <class T>
void sum_of(Bench& b) {
  b.measure([](auto x) { return sum(x); }, numbers<T>(b, 1, 3));
}

void argmax_all(Bench& b) {
  b.measure([](auto x) { return argmax(x); }, uniforms(b, b.length(), 1));
}

template <int axis>
void maximum_odd(Bench& b) {
  b.measure([](auto x) { return maximum(x, Axis{axis}); }, square_of<float>(b, b.side() - 1));
}

template <class T>
void scan_of(Bench& b) {
  b.measure([](auto x) { return scan(x, _1 + _2); }, numbers<T>(b, 1, 3));
}

template <class T>
void filter_of(Bench& b) {
  b.measure([](auto x) { return filter(x, _1 < 64); }, numbers<T>(b, 1, 3));
}

template <class T, int fewer>
void transpose_of(Bench& b) {
  b.measure([](auto x) { return transpose(x + 1) * 2; }, square_of<T>(b, b.side() - fewer));
}

template <class T, int fewer>
void five_points_of(Bench& b) {
  const auto five = [](auto at) { return at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1); };
  b.measure([&](auto x) { return stencil(x, boundary::mirror, five); }, square_of<T>(b, b.side() - fewer));
}

template <int reach>
void box_wrapped(Bench& b) {
  const auto box = [](auto at) {
    Exp<float> total(0.0F);
    for (int down = -reach; down <= reach; ++down) {
      for (int across = -reach; across <= reach; ++across) total += at(down, across);
    }
    return total;
  };
  b.measure([&](auto x) { return stencil(x, boundary::wrap, box); }, square_of<float>(b, b.side()));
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

void game_of_life(Bench& b) {
  const auto rule = [](auto at) {
    const auto around = at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
    return cast<std::uint8_t>((around | at(0, 0)) == 3);
  };
  const auto step = [&](auto, auto state) { return stencil(state, boundary::wrap, rule); };
  b.measure([&](auto x) { return for_loop(heat_rounds, x, step); },
            run(b.backend(), square_of<std::uint8_t>(b, b.side() / 2) & 1));
}

void histogram_bytes(Bench& b) {
  b.measure([](auto x) { return histogram(x, 256); }, numbers<std::uint8_t>(b, 1, 3));
}

template <Int bins>
void histogram_skewed(Bench& b) {
  const auto u = uniforms(b, b.length(), 1);
  b.measure([](auto x) { return histogram(x, bins); }, run(b.backend(), cast<int>(pow(u, 16) * bins)));
}

void histogram_weighted(Bench& b) {
  b.measure([](auto weights, auto targets) { return scatter(weights, fill(1000, 0.0F), targets, _1 + _2); },
            uniforms(b, b.length(), 1), keys(b, b.length(), 2, 1000));
}

void sort_floats(Bench& b) {
  b.measure([](auto x) { return sort(x); }, run(b.backend(), uniforms(b, b.length() / 2 - 3, 1) - 0.5));
}

}  // namespace

Workloads variant_workloads() {
  return {
      {"saxpy_double", saxpy_of<double>, "saxpy"},
      {"saxpy_bytes", saxpy_of<std::uint8_t>, "saxpy"},
      {"saxpy_unaligned", saxpy_unaligned, "saxpy"},
      {"saxpy_records", saxpy_records, "saxpy"},
      {"sum_double", sum_of<double>, "sum"},
      {"sum_bytes", sum_of<std::uint8_t>, "sum"},
      {"argmax", argmax_all, "sum"},
      {"maximum_odd_rows", maximum_odd<1>, "sum_rows"},
      {"maximum_odd_columns", maximum_odd<0>, "sum_columns"},
      {"scan_double", scan_of<double>, "scan"},
      {"scan_bytes", scan_of<std::uint8_t>, "scan"},
      {"filter_double", filter_of<double>, "filter"},
      {"transpose_double", transpose_of<double, 0>, "transpose"},
      {"transpose_bytes", transpose_of<std::uint8_t, 0>, "transpose"},
      {"transpose_odd", transpose_of<float, 1>, "transpose"},
      {"stencil_double", five_points_of<double, 0>, "stencil_2d"},
      {"stencil_bytes", five_points_of<std::uint8_t, 0>, "stencil_2d"},
      {"stencil_odd", five_points_of<float, 1>, "stencil_2d"},
      {"stencil_3x3", box_wrapped<1>, "stencil_2d"},
      {"stencil_5x5", box_wrapped<2>, "stencil_2d"},
      {"stencil_1d", stencil_1d, "stencil_2d"},
      {"heat_double", heat_of<double, 0>, "heat_large"},
      {"heat_odd", heat_of<float, 1>, "heat_large"},
      {"heat_1d", heat_1d, "heat_large"},
      {"jacobi", jacobi, "heat_large"},
      {"game_of_life", game_of_life, "heat_large"},
      {"histogram_bytes", histogram_bytes, "histogram_256"},
      {"histogram_skewed", histogram_skewed<256>, "histogram_256"},
      {"histogram_weighted", histogram_weighted, "histogram_256"},
      {"histogram_1m_skewed", histogram_skewed<1 << 20>, "histogram_1m"},
      {"sort_floats", sort_floats, "sort"},
  };
}

}  // namespace bench
