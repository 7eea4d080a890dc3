// Workloads that compute each element by itself.
#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;

void saxpy(Bench& b) {
  b.measure([](auto x, auto y) { return 2.5 * x + y; }, uniforms(b, b.length(), 1), uniforms(b, b.length(), 2));
}

void transpose_grid(Bench& b) {
  b.measure([](auto x) { return transpose(x); }, grid(b, b.side(), b.side()));
}

void gather_random(Bench& b) {
  const Int n = b.length() / 2;
  b.measure([](auto x, auto indices) { return gather(x, indices); }, uniforms(b, n, 1), keys(b, n, 2, n));
}

Exp<float> normal_cdf(const Exp<float>& d) {
  const auto k = 1 / (1 + 0.2316419 * abs(d));
  const auto poly = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const auto tail = 0.3989422804 * exp(-0.5 * d * d) * poly;
  return select(d > 0, 1 - tail, tail);
}

void black_scholes(Bench& b) {
  const auto between = [&](float low, float span, std::uint32_t seed) {
    return run(b.backend(), low + span * uniforms(b, b.length() / 4, seed));
  };
  const auto prices = between(5, 25, 1);
  const auto strikes = between(1, 99, 2);
  const auto terms = between(0.25F, 9.75F, 3);
  const auto option = [](auto price, auto strike, auto years) {
    const float rate = 0.02F;
    const float volatility = 0.3F;
    const auto spread = volatility * sqrt(years);
    const auto d1 = (log(price / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
    const auto c1 = normal_cdf(d1);
    const auto c2 = normal_cdf(d1 - spread);
    const auto discounted = strike * exp(-rate * years);
    return std::tuple{price * c1 - discounted * c2, discounted * (1 - c2) - price * (1 - c1)};
  };
  b.allow_fast_math();
  b.measure([&](auto s, auto x, auto t) { return unzip(zip_with(s, x, t, option)); }, prices, strikes, terms);
}

void mandelbrot(Bench& b) {
  const Int side = b.scaled(4096, 2);
  const float pixel = 3.0F / static_cast<float>(side);
  const auto escape = [&](auto row, auto column) {
    const auto cx = -2.25 + cast<float>(column) * pixel;
    const auto cy = -1.5 + cast<float>(row) * pixel;
    const auto inside = [](auto state) {
      auto [x, y, count] = state;
      return count < 1000 && x * x + y * y <= 4;
    };
    const auto step = [&](auto state) {
      auto [x, y, count] = state;
      return std::tuple{x * x - y * y + cx, 2 * x * y + cy, count + 1};
    };
    return get<2>(while_loop(std::tuple{0.0F, 0.0F, 0}, inside, step));
  };
  b.measure([&] { return generate(Shape{side, side}, escape); });
}

}  // namespace

Workloads map_workloads() {
  return {{"saxpy", saxpy},
          {"transpose", transpose_grid},
          {"gather", gather_random},
          {"black_scholes", black_scholes},
          {"mandelbrot", mandelbrot}};
}

}  // namespace bench
