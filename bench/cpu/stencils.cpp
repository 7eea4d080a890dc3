// The peers of ../stencils.cpp. Each treats the ends of a row apart, so that the loop between them vectorises.
#ifdef BENCH_HAS_FFTW
#include <fftw3.h>
#endif
#include <tbb/info.h>

#include <cmath>
#include <complex>
#include <memory>

#include "loops.hpp"

namespace bench::cpu {
namespace {

/// Sets `out[j] = cell(at)` along a row, where `at(offset)` is the column `j + offset`, clamped.
template <class Cell>
void fill_row(float* out, Int width, Int reach, Cell cell) {
  const auto clamped = [=](Int j) {
    out[j] = cell([=](Int offset) { return std::clamp<Int>(j + offset, 0, width - 1); });
  };
  for (Int j = 0; j < std::min(reach, width); ++j) clamped(j);
  for (Int j = reach; j < width - reach; ++j) out[j] = cell([=](Int offset) { return j + offset; });
  for (Int j = std::max(reach, width - reach); j < width; ++j) clamped(j);
}

void diffuse(const float* x, float* out, Int height, Int width) {
  for_each_index(height, [=](Int i) {
    const float *row = x + i * width, *up = i > 0 ? row - width : row, *down = i + 1 < height ? row + width : row;
    fill_row(out + i * width, width, 1,
             [=](auto at) { return 0.2F * (row[at(0)] + up[at(0)] + down[at(0)] + row[at(-1)] + row[at(1)]); });
  });
}

template <int steps>
void heat(const Contest& c) {
  auto result = c.room_for_result<float>(), spare = result;
  c.time("tbb", result, [&] {
    for (int step = 0; step < steps; ++step) {
      diffuse(step == 0 ? c.data<float>(0) : result.data(), spare.data(), c.extent(0, 0), c.extent(0, 1));
      result.swap(spare);
    }
  });
}

void stencil_3d(const Contest& c) {
  const Int side = c.extent(0, 0);
  auto result = c.room_for_result<float>();
  const auto one_row = [=, x = c.data<float>(0), out = result.data()](Int number) {
    const Int i = number / side, j = number % side, plane = side * side;
    const float* row = x + number * side;
    const float *front = i > 0 ? row - plane : row, *back = i + 1 < side ? row + plane : row;
    const float *up = j > 0 ? row - side : row, *down = j + 1 < side ? row + side : row;
    fill_row(out + number * side, side, 1, [=](auto at) {
      const float faces = front[at(0)] + back[at(0)] + up[at(0)] + down[at(0)] + row[at(-1)] + row[at(1)];
      return (row[at(0)] + faces) * (1.0F / 7);
    });
  };
  c.time("tbb", result, [&] { for_each_index(side * side, one_row); });
}

void blur(const Contest& c) {
  const Int height = c.extent(0, 0), width = c.extent(0, 1);
  auto result = c.room_for_result<float>(), between = result;
  const auto weigh = [](auto tap) { return (tap(-2) + 4 * tap(-1) + 6 * tap(0) + 4 * tap(1) + tap(2)) * (1.0F / 16); };
  const auto across = [=, x = c.data<float>(0), out = between.data()](Int i) {
    fill_row(out + i * width, width, 2, [=](auto at) { return weigh([=](Int k) { return x[i * width + at(k)]; }); });
  };
  const auto down = [=, x = between.data(), out = result.data()](Int i) {
    for (Int j = 0; j < width; ++j) {
      out[i * width + j] = weigh([=](Int k) { return x[std::clamp<Int>(i + k, 0, height - 1) * width + j]; });
    }
  };
  c.time("tbb", result, [&] {
    for_each_index(height, across);
    for_each_index(height, down);
  });
}

#ifdef BENCH_HAS_FFTW
/// FFTW's own two-dimensional plans, measured, and threaded through TBB.
void smoothlife(const Contest& c) {
  using Complex = std::complex<float>;
  using Plan = std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)>;
  const auto side = static_cast<int>(c.extent(0, 0));
  auto result = c.room_for_result<float>(), inner = result, outer = result;
  std::vector<Complex> spectrum(static_cast<std::size_t>(c.size(1))), product = spectrum;
  const auto raw = [](std::vector<Complex>& numbers) { return reinterpret_cast<fftwf_complex*>(numbers.data()); };
  fftwf_init_threads();
  fftwf_threads_set_callback(
      [](void* (*work)(char*), char* jobs, std::size_t bytes, int count, void*) {
        for_each_index(count, [=](Int k) { work(jobs + static_cast<std::size_t>(k) * bytes); });
      },
      nullptr);
  fftwf_plan_with_nthreads(tbb::info::default_concurrency());
  const Plan forward(fftwf_plan_dft_r2c_2d(side, side, result.data(), raw(spectrum), FFTW_MEASURE), fftwf_destroy_plan);
  const Plan back(fftwf_plan_dft_c2r_2d(side, side, raw(product), inner.data(), FFTW_MEASURE), fftwf_destroy_plan);
  fftwf_plan_with_nthreads(1);
  std::vector<float> world(c.data<float>(0), c.data<float>(0) + c.size(0));

  const auto convolve = [&](const Complex* kernel, std::vector<float>& out) {
    for_each_index(c.size(1), [=, a = spectrum.data(), to = product.data()](Int i) { to[i] = a[i] * kernel[i]; });
    fftwf_execute_dft_c2r(back.get(), raw(product), out.data());
  };
  const auto rule = [&, scale = 1 / static_cast<float>(c.size(0))](Int cell) {
    const auto step_up = [](float x, float edge, float width) { return 1 / (1 + std::exp(-(x - edge) * (4 / width))); };
    const auto i = static_cast<std::size_t>(cell);
    const float alive = step_up(inner[i] * scale, 0.5F, 0.147F), n = outer[i] * scale;
    const float low = 0.278F + (0.267F - 0.278F) * alive, high = 0.365F + (0.445F - 0.365F) * alive;
    result[i] = step_up(n, low, 0.028F) * (1 - step_up(n, high, 0.028F));
  };
  c.time("fftw", result, [&] {
    fftwf_execute_dft_r2c(forward.get(), world.data(), raw(spectrum));
    convolve(c.data<Complex>(1), inner);
    convolve(c.data<Complex>(2), outer);
    for_each_index(c.size(0), rule);
  });
}
#endif

}  // namespace

PeerTable stencil_peers() {
  return {
      {"stencil_2d", heat<1>},    {"stencil_3d", stencil_3d}, {"blur", blur},
      {"heat_small", heat<1000>}, {"heat_large", heat<64>},
#ifdef BENCH_HAS_FFTW
      {"smoothlife", smoothlife},
#endif
  };
}

}  // namespace bench::cpu
