// Workloads that send elements to places that depend on the data.
#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

template <Int bins>
void histogram_of(Bench& b) {
  b.measure([](auto targets) { return scatter(fill(targets.size(), 1), fill(bins, 0), targets, _1 + _2); },
            keys(b, b.length(), 1, bins));
}

void kmeans(Bench& b) {
  const auto add = [](auto left, auto right) {
    auto [x1, y1, n1] = left;
    auto [x2, y2, n2] = right;
    return std::tuple{x1 + x2, y1 + y2, n1 + n2};
  };
  const auto step = [&](auto xs, auto ys, auto cxs, auto cys) {
    const auto nearest = zip_with(xs, ys, [&](auto x, auto y) {
      return argmin(zip_with(cxs, cys, [&](auto cx, auto cy) { return (x - cx) * (x - cx) + (y - cy) * (y - cy); }))();
    });
    const auto zeros = fill(cxs.size(), std::tuple{0.0F, 0.0F, 0});
    const auto [x, y, count] = unzip(scatter(zip(xs, ys, fill(xs.size(), 1)), zeros, nearest, add));
    return std::tuple{x / cast<float>(count), y / cast<float>(count)};
  };
  const Int n = b.length() / 4;
  b.measure(step, uniforms(b, n, 1), uniforms(b, n, 2), uniforms(b, 32, 3), uniforms(b, 32, 4));
}

void sort_keys(Bench& b) {
  b.measure([](auto x) { return sort(x); }, hashes(b, b.length() / 2, 1));
}

}  // namespace

Workloads permute_workloads() {
  return {{"histogram_256", histogram_of<256>},
          {"histogram_1m", histogram_of<1 << 20>},
          {"kmeans", kmeans},
          {"sort", sort_keys}};
}

}  // namespace bench
