// Workloads that reduce: whole arrays, rows, columns, segments and all pairs.
#include <algorithm>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;

void dotp(Bench& b) {
  b.measure([](auto x, auto y) { return dot(x, y); }, uniforms(b, b.length(), 1), uniforms(b, b.length(), 2));
}

void sum_all(Bench& b) {
  b.measure([](auto x) { return sum(x); }, uniforms(b, b.length(), 1));
}

void sum_rows(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{1}); }, grid(b, b.side(), b.side()));
}

void sum_short_rows(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{1}); }, grid(b, b.length() / 16, 16));
}

void sum_columns(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{0}); }, grid(b, b.side(), b.side()));
}

void stats(Bench& b) {
  const auto four_folds = [](auto x) {
    const auto low = minimum(x)();
    const auto high = maximum(x)();
    const auto total = sum(x)();
    const auto squares = sum(x * x)();
    return generate(4,
                    [&](auto k) { return select(k < 2, select(k == 0, low, high), select(k == 2, total, squares)); });
  };
  b.measure(four_folds, uniforms(b, b.length(), 1));
}

void softmax(Bench& b) {
  const auto rows = [](auto x) {
    const auto along_rows = [&](const auto& totals) { return replicate(totals, x.extent(1), Axis{1}); };
    const auto weights = exp(x - along_rows(maximum(x, Axis{1})));
    return weights / along_rows(sum(weights, Axis{1}));
  };
  b.measure(rows, grid(b, std::max<Int>(1, b.length() / 4096), 4096));
}

void segmented_sum(Bench& b) {
  const Int count = b.scaled(1 << 22);
  const auto offsets = skewed_offsets(b, count, 131072);
  b.measure([](auto x, auto starts) { return sum(x, segment_offsets(starts)); }, uniforms(b, offsets.at(count), 1),
            offsets);
}

void smvm(Bench& b) {
  const Int rows = b.scaled(1 << 22);
  const auto offsets = skewed_offsets(b, rows, 16384);
  const Int nonzeros = offsets.at(rows);
  const auto multiply = [](auto starts, auto columns, auto values, auto x) {
    return sum(values * gather(x, columns), segment_offsets(starts));
  };
  b.measure(multiply, offsets, keys(b, nonzeros, 3, rows), uniforms(b, nonzeros, 1), uniforms(b, rows, 2));
}

void nbody(Bench& b) {
  const Int n = b.scaled(1 << 17, 2);
  const auto pulls = [](auto xs, auto ys, auto zs, auto masses) {
    return zip_with(xs, ys, zs, [&](auto x, auto y, auto z) {
      const auto [px, py, pz] = unzip(zip_with(xs, ys, zs, masses, [&](auto ox, auto oy, auto oz, auto mass) {
        const auto dx = ox - x;
        const auto dy = oy - y;
        const auto dz = oz - z;
        const auto inverse = rsqrt(dx * dx + dy * dy + dz * dz + 1e-3);
        const auto scale = mass * inverse * inverse * inverse;
        return std::tuple{dx * scale, dy * scale, dz * scale};
      }));
      const auto squared_sum = [](const auto& parts) {
        const auto total = sum(parts)();
        return total * total;
      };
      return sqrt(squared_sum(px) + squared_sum(py) + squared_sum(pz));
    });
  };
  b.allow_fast_math();
  b.measure(pulls, uniforms(b, n, 1), uniforms(b, n, 2), uniforms(b, n, 3), uniforms(b, n, 4));
}

}  // namespace

Workloads fold_workloads() {
  return {{"dotp", dotp},
          {"sum", sum_all},
          {"sum_rows", sum_rows},
          {"sum_short_rows", sum_short_rows},
          {"sum_columns", sum_columns},
          {"stats", stats},
          {"softmax", softmax},
          {"segmented_sum", segmented_sum},
          {"smvm", smvm},
          {"nbody", nbody}};
}

}  // namespace bench
