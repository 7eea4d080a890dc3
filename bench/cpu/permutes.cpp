// The peers of ../permutes.cpp.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_sort.h>

#include <cmath>

#include "loops.hpp"

namespace bench::cpu {
namespace {

/// Calls `update(bins, i)` for each index, on bins that are the thread's own, and adds them all up in `result`.
template <class T, class Update>
void tally(Int count, std::vector<T>& result, Update update) {
  tbb::enumerable_thread_specific<std::vector<T>> parts(result.size());
  tbb::parallel_for(Range(0, count), [&parts, update](const Range& range) {
    T* bins = parts.local().data();
    for (Int i = range.begin(), end = range.end(); i < end; ++i) update(bins, i);
  });
  for_each_index(std::ssize(result), [out = result.data()](Int bin) { out[bin] = 0; });
  for (const auto& part : parts) {
    for_each_index(std::ssize(result), [out = result.data(), bins = part.data()](Int bin) { out[bin] += bins[bin]; });
  }
}

void histogram(const Contest& c) {
  const auto* keys = c.data<std::int32_t>(0);
  auto result = c.room_for_result<int>();
  c.time("tbb", result, [&] { tally(c.size(0), result, [=](int* bins, Int i) { ++bins[keys[i]]; }); });
}

void kmeans(const Contest& c) {
  const float *xs = c.data<float>(0), *ys = c.data<float>(1), *cxs = c.data<float>(2), *cys = c.data<float>(3);
  const Int centres = c.size(2);
  const auto join_nearest = [=](double* sums, Int i) {
    Int nearest = 0;
    float least = INFINITY;
    for (Int k = 0; k < centres; ++k) {
      const float distance = (xs[i] - cxs[k]) * (xs[i] - cxs[k]) + (ys[i] - cys[k]) * (ys[i] - cys[k]);
      nearest = distance < least ? k : nearest;
      least = std::min(least, distance);
    }
    sums[3 * nearest] += xs[i];
    sums[3 * nearest + 1] += ys[i];
    sums[3 * nearest + 2] += 1;
  };
  auto new_xs = c.room_for_result<double>(), new_ys = new_xs;
  std::vector<double> sums(3 * new_xs.size());
  c.time("tbb", new_xs, [&] {
    tally(c.size(0), sums, join_nearest);
    for (std::size_t k = 0; k < new_xs.size(); ++k) {
      new_xs[k] = sums[3 * k] / sums[3 * k + 2];
      new_ys[k] = sums[3 * k + 1] / sums[3 * k + 2];
    }
  });
}

void sort(const Contest& c) {
  const auto* x = c.data<std::uint32_t>(0);
  auto result = c.room_for_result<std::uint32_t>();
  const auto copy = [&] { for_each_index(c.size(0), [=, out = result.data()](Int i) { out[i] = x[i]; }); };
  c.time("tbb", result, [&] {
    copy();
    tbb::parallel_sort(result.data(), result.data() + result.size());
  });
  c.time("std", result, [&] {
    copy();
    std::sort(par_unseq, result.data(), result.data() + result.size());
  });
}

}  // namespace

PeerTable permute_peers() {
  return {{"histogram_256", histogram}, {"histogram_1m", histogram}, {"kmeans", kmeans}, {"sort", sort}};
}

}  // namespace bench::cpu
