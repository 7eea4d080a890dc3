// The peers of ../folds.cpp.
#include <tbb/enumerable_thread_specific.h>

#include <cmath>

#include "loops.hpp"

namespace bench::cpu {
namespace {

void dotp(const Contest& c) {
  const float *x = c.data<float>(0), *y = c.data<float>(1);
  auto result = c.room_for_result<float>();
  c.time("tbb", result,
         [&] { result[0] = reduce_indices(c.size(0), 0.0F, [=](Int i) { return x[i] * y[i]; }, std::plus<>()); });
  c.time("std", result, [&] { result[0] = std::transform_reduce(par_unseq, x, x + c.size(0), y, 0.0F); });
}

void sum_all(const Contest& c) {
  const auto* x = c.data<float>(0);
  auto result = c.room_for_result<float>();
  c.time("tbb", result,
         [&] { result[0] = reduce_indices(c.size(0), 0.0F, [=](Int i) { return x[i]; }, std::plus<>()); });
  c.time("std", result, [&] { result[0] = std::reduce(par_unseq, x, x + c.size(0), 0.0F); });
}

/// Sums the floats from `start(k)` to `start(k + 1)` for each k.
template <class Start>
void sum_ranges(const Contest& c, Start start) {
  const auto* x = c.data<float>(0);
  auto result = c.room_for_result<float>();
  float* out = result.data();
  c.time("tbb", result, [&] {
    for_each_index(std::ssize(result), [=](Int k) { out[k] = std::accumulate(x + start(k), x + start(k + 1), 0.0F); });
  });
  c.time("std", result, [&] {
    for_each_index(std::ssize(result),
                   [=](Int k) { out[k] = std::reduce(std::execution::unseq, x + start(k), x + start(k + 1), 0.0F); });
  });
}

void sum_rows(const Contest& c) {
  sum_ranges(c, [width = c.extent(0, 1)](Int row) { return row * width; });
}

void segmented_sum(const Contest& c) {
  sum_ranges(c, [offsets = c.data<std::int32_t>(1)](Int segment) { return offsets[segment]; });
}

void sum_columns(const Contest& c) {
  const auto* x = c.data<float>(0);
  const Int width = c.extent(0, 1);
  auto result = c.room_for_result<float>();
  c.time("tbb", result, [&] {
    std::ranges::fill(result, 0);
    tbb::enumerable_thread_specific<std::vector<float>> parts(result);
    for_each_index(c.extent(0, 0), [=, &parts](Int row) {
      float* sums = parts.local().data();
      for (Int j = 0; j < width; ++j) sums[j] += x[row * width + j];
    });
    for (const auto& part : parts) std::ranges::transform(result, part, result.begin(), std::plus<>());
  });
}

void stats(const Contest& c) {
  struct Stats {
    float low = INFINITY, high = -INFINITY, sum = 0, squares = 0;
  };
  const auto* x = c.data<float>(0);
  const auto of = [](float v) { return Stats{v, v, v, v * v}; };
  const auto merge = [](Stats a, Stats b) {
    return Stats{std::min(a.low, b.low), std::max(a.high, b.high), a.sum + b.sum, a.squares + b.squares};
  };
  std::vector<float> result;
  const auto keep = [&](Stats s) { result = {s.low, s.high, s.sum, s.squares}; };
  c.time("tbb", result, [&] { keep(reduce_indices(c.size(0), Stats{}, [=](Int i) { return of(x[i]); }, merge)); });
  c.time("std", result, [&] { keep(std::transform_reduce(par_unseq, x, x + c.size(0), Stats{}, merge, of)); });
}

void softmax(const Contest& c) {
  const Int width = c.extent(0, 1);
  auto result = c.room_for_result<float>();
  const auto one_row = [=, all = c.data<float>(0), results = result.data()](Int row) {
    const float* x = all + row * width;
    float* out = results + row * width;
    const float highest = *std::max_element(x, x + width);
    float total = 0;
    for (Int j = 0; j < width; ++j) total += out[j] = std::exp(x[j] - highest);
    for (Int j = 0; j < width; ++j) out[j] /= total;
  };
  c.time("tbb", result, [&] { for_each_index(c.extent(0, 0), one_row); });
}

void smvm(const Contest& c) {
  const std::int32_t *starts = c.data<std::int32_t>(0), *columns = c.data<std::int32_t>(1);
  const float *values = c.data<float>(2), *x = c.data<float>(3);
  auto result = c.room_for_result<float>();
  const auto one_row = [=, out = result.data()](Int row) {
    float total = 0;
    for (Int k = starts[row]; k < starts[row + 1]; ++k) total += values[k] * x[columns[k]];
    out[row] = total;
  };
  c.time("tbb", result, [&] { for_each_index(std::ssize(result), one_row); });
}

void nbody(const Contest& c) {
  const float *xs = c.data<float>(0), *ys = c.data<float>(1), *zs = c.data<float>(2), *masses = c.data<float>(3);
  const Int n = c.size(0);
  auto result = c.room_for_result<float>();
  const auto one_body = [=, out = result.data()](Int i) {
    float px = 0, py = 0, pz = 0;
    for (Int j = 0; j < n; ++j) {
      const float dx = xs[j] - xs[i], dy = ys[j] - ys[i], dz = zs[j] - zs[i];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 1e-3F);
      const float scale = masses[j] * inverse * inverse * inverse;
      px += dx * scale;
      py += dy * scale;
      pz += dz * scale;
    }
    out[i] = std::sqrt(px * px + py * py + pz * pz);
  };
  c.time("tbb", result, [&] { for_each_index(n, one_body); });
}

}  // namespace

PeerTable fold_peers() {
  return {{"dotp", dotp},
          {"sum", sum_all},
          {"sum_rows", sum_rows},
          {"sum_short_rows", sum_rows},
          {"sum_columns", sum_columns},
          {"stats", stats},
          {"softmax", softmax},
          {"segmented_sum", segmented_sum},
          {"smvm", smvm},
          {"nbody", nbody}};
}

}  // namespace bench::cpu
