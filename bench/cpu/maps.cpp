// The peers of ../maps.cpp.
#include <tbb/blocked_range2d.h>

#include <cmath>

#include "loops.hpp"

namespace bench::cpu {
namespace {

void saxpy(const Contest& c) {
  const float *x = c.data<float>(0), *y = c.data<float>(1);
  auto result = c.room_for_result<float>();
  float* out = result.data();
  c.time("tbb", result, [&] { for_each_index(c.size(0), [=](Int i) { out[i] = 2.5F * x[i] + y[i]; }); });
  c.time("std", result,
         [&] { std::transform(par_unseq, x, x + c.size(0), y, out, [](float a, float b) { return 2.5F * a + b; }); });
}

void transpose(const Contest& c) {
  const auto* x = c.data<float>(0);
  const Int height = c.extent(0, 0), width = c.extent(0, 1);
  auto result = c.room_for_result<float>();
  const auto copy_tile = [=, out = result.data()](const tbb::blocked_range2d<Int>& tile) {
    for (Int j = tile.rows().begin(); j < tile.rows().end(); ++j) {
      for (Int i = tile.cols().begin(); i < tile.cols().end(); ++i) out[j * height + i] = x[i * width + j];
    }
  };
  c.time("tbb", result, [&] {
    tbb::parallel_for(tbb::blocked_range2d<Int>(0, width, 32, 0, height, 32), copy_tile, tbb::simple_partitioner());
  });
}

void gather(const Contest& c) {
  const auto* x = c.data<float>(0);
  const auto* indices = c.data<std::int32_t>(1);
  auto result = c.room_for_result<float>();
  float* out = result.data();
  c.time("tbb", result, [&] { for_each_index(c.size(1), [=](Int i) { out[i] = x[indices[i]]; }); });
  c.time("std", result,
         [&] { std::transform(par_unseq, indices, indices + c.size(1), out, [=](std::int32_t i) { return x[i]; }); });
}

float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419F * std::abs(d));
  const float poly =
      k * (0.31938153F + k * (-0.356563782F + k * (1.781477937F + k * (-1.821255978F + k * 1.330274429F))));
  const float tail = 0.3989422804F * std::exp(-0.5F * d * d) * poly;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(const Contest& c) {
  const float *prices = c.data<float>(0), *strikes = c.data<float>(1), *terms = c.data<float>(2);
  auto calls = c.room_for_result<float>(), puts = calls;
  const auto option = [=, call = calls.data(), put = puts.data()](Int i) {
    constexpr float rate = 0.02F, volatility = 0.3F;
    const float price = prices[i], strike = strikes[i], years = terms[i], spread = volatility * std::sqrt(years);
    const float d1 = (std::log(price / strike) + (rate + 0.5F * volatility * volatility) * years) / spread;
    const float c1 = normal_cdf(d1), c2 = normal_cdf(d1 - spread), discounted = strike * std::exp(-rate * years);
    call[i] = price * c1 - discounted * c2;
    put[i] = discounted * (1 - c2) - price * (1 - c1);
  };
  c.time("tbb", calls, [&] { for_each_index(c.size(0), option); });
}

void mandelbrot(const Contest& c) {
  const Int side = c.result_extents[0];
  const float pixel = 3.0F / static_cast<float>(side);
  auto result = c.room_for_result<int>();
  const auto draw_row = [=, out = result.data()](Int row) {
    for (Int column = 0; column < side; ++column) {
      const float cx = -2.25F + static_cast<float>(column) * pixel, cy = -1.5F + static_cast<float>(row) * pixel;
      int count = 0;
      for (float x = 0, y = 0; count < 1000 && x * x + y * y <= 4; ++count) {
        const float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
      }
      out[row * side + column] = count;
    }
  };
  c.time("tbb", result, [&] { for_each_index(side, draw_row); });
}

}  // namespace

PeerTable map_peers() {
  return {{"saxpy", saxpy},
          {"transpose", transpose},
          {"gather", gather},
          {"black_scholes", black_scholes},
          {"mandelbrot", mandelbrot}};
}

}  // namespace bench::cpu
