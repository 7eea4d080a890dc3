// Operations as users combine them: normalisations, losses, distances, windows on batches, and keyed totals.
#include <algorithm>
#include <complex>
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

template <class T, Int length>
void layer_norm(Bench& b) {
  const auto normalise = [](auto stored, auto gains) {
    const auto x = cast<float>(stored);
    const auto along_rows = [&](const auto& totals) { return replicate(totals, x.extent(1), Axis{1}); };
    const auto centred = x - along_rows(mean(x, Axis{1}));
    const auto scales = rsqrt(mean(centred * centred, Axis{1}) + 1e-5);
    return cast<T>(centred * along_rows(scales) * replicate(gains, x.extent(0), Axis{0}));
  };
  b.measure(normalise, rows_of<T>(b, length), uniforms(b, length, 2));
}

template <Int length>
void log_sum_exp(Bench& b) {
  const auto rows = [](auto x) {
    const auto top = maximum(x, Axis{1});
    return top + log(sum(exp(x - replicate(top, x.extent(1), Axis{1})), Axis{1}));
  };
  b.measure(rows, rows_of<float>(b, length));
}

template <Int length>
void argmax_rows(Bench& b) {
  b.measure([](auto x) { return argmax(x, Axis{1}); }, rows_of<float>(b, length));
}

void argmax_columns(Bench& b) {
  b.measure([](auto x) { return argmax(x, Axis{0}); }, rows_of<float>(b, 1000));
}

void normalise_triples(Bench& b) {
  b.measure([](auto x) { return x * replicate(rsqrt(sum(x * x, Axis{1}) + 1), x.extent(1), Axis{1}); },
            rows_of<float>(b, 3));
}

void sum_halves(Bench& b) {
  b.measure([](auto x) { return sum(x); }, numbers<Half>(b, 1, 3));
}

void maximum_doubles(Bench& b) {
  b.measure([](auto x) { return maximum(x); }, numbers<double>(b, 1, 3));
}

void largest_row_sum(Bench& b) {
  b.measure([](auto x) { return maximum(sum(abs(x), Axis{1})); }, rows_of<float>(b, 1000));
}

void stored_and_folded(Bench& b) {
  const auto update = [](auto x, auto y) {
    const auto residual = x - 0.5 * y;
    return std::tuple{residual, dot(residual, residual)};
  };
  b.measure(update, uniforms(b, b.length(), 1), uniforms(b, b.length(), 2));
}

void count_runs(Bench& b) {
  b.measure([](auto x) { return unique(x); }, keys(b, b.length(), 1, 2));
}

void filter_by_other(Bench& b) {
  b.measure([](auto x, auto y) { return compact(x, y < 0.5F); }, uniforms(b, b.length(), 1),
            uniforms(b, b.length(), 2));
}

void sum_by_key(Bench& b) {
  const auto sorted = run(b.backend(), scan(cast<std::int32_t>(keys(b, b.length() / 2, 1, 16) == 0), _1 + _2));
  b.measure([](auto k, auto x) { return fold_by_key(k, x, _1 + _2); }, sorted, uniforms(b, b.length() / 2, 2));
}

void segments_by_lengths(Bench& b) {
  const auto lengths = keys(b, b.length() / 32, 6, 64);
  b.measure([](auto x, auto counts) { return sum(x, segments(counts)); },
            uniforms(b, run(b.backend(), sum(lengths)).value(), 1), lengths);
}

void segments_argmax(Bench& b) {
  const auto offsets = run(b.backend(), extended_scan(keys(b, b.length() / 32, 6, 62) + 1, 0, _1 + _2));
  b.measure([](auto x, auto starts) { return argmax(x, segment_offsets(starts)); },
            uniforms(b, offsets.at(b.length() / 32), 1), offsets);
}

template <class T, Int bins>
void weighted_by(Bench& b) {
  const Int n = b.length() / 2;
  b.measure([](auto weights, auto targets) { return scatter(weights, fill(bins, T{}), targets, _1 + _2); },
            run(b.backend(), cast<T>(keys(b, n, 1, 100))), keys(b, n, 2, bins));
}

void weighted_skewed(Bench& b) {
  const auto u = uniforms(b, b.length(), 1);
  b.measure([](auto weights, auto targets) { return scatter(weights, fill(1000, 0.0F), targets, _1 + _2); }, u,
            run(b.backend(), cast<int>(pow(uniforms(b, b.length(), 2), 16) * 1000)));
}

void scatter_argmax_wide(Bench& b) {
  const auto highest = [](auto values, auto targets) {
    const auto numbered = imap(values, [](auto x, auto i) { return std::tuple{x, i}; });
    return unzip(scatter(numbered, fill(256, std::tuple{0.0F, Int{0}}), targets, max(_1, _2)));
  };
  b.measure(highest, uniforms(b, b.length(), 1), keys(b, b.length(), 2, 256));
}

void histogram_50k(Bench& b) {
  b.measure([](auto x) { return histogram(x, 50000); }, keys(b, b.length(), 1, 50000));
}

template <Int side>
void stencil_images(Bench& b) {
  const auto five = [](auto at) { return at(0, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1); };
  b.measure([&](auto x) { return stencil(x, boundary::constant(0), five); },
            filled<float>(b, Shape{std::max<Int>(b.length() / side / side, 1), side, side}));
}

void pool(Bench& b) {
  const auto halve = [](auto x) {
    const auto blocks = reshape(x, std::tuple{x.extent(0) / 2, 2, x.extent(1) / 2, 2});
    return maximum(maximum(blocks, Axis{3}), Axis{1});
  };
  b.measure(halve, square_of<float>(b, b.side() / 2 * 2));
}

void scan_rows_doubles(Bench& b) {
  b.measure([](auto x) { return scan(x, max(_1, _2), Axis{1}); }, rows_of<double>(b, 1001));
}

}  // namespace

Workloads composite_variant_workloads() {
  return {
      {"layer_norm_768", layer_norm<float, 768>, "softmax"},
      {"layer_norm_4096", layer_norm<float, 4096>, "softmax"},
      {"layer_norm_12288", layer_norm<float, 12288>, "softmax"},
      {"layer_norm_half", layer_norm<Half, 4096>, "softmax"},
      {"layer_norm_16", layer_norm<float, 16>, "softmax"},
      {"log_sum_exp_1000", log_sum_exp<1000>, "sum_rows"},
      {"log_sum_exp_32000", log_sum_exp<32000>, "sum_rows"},
      {"argmax_rows_10", argmax_rows<10>, "sum_short_rows"},
      {"argmax_rows_1000", argmax_rows<1000>, "sum_rows"},
      {"argmax_columns", argmax_columns, "sum_columns"},
      {"normalise_triples", normalise_triples, "softmax"},
      {"sum_halves", sum_halves, "sum"},
      {"maximum_doubles", maximum_doubles, "sum"},
      {"largest_row_sum", largest_row_sum, "sum_rows"},
      {"stored_and_folded", stored_and_folded, "saxpy"},
      {"count_runs", count_runs, "filter"},
      {"filter_by_other", filter_by_other, "filter"},
      {"sum_by_key", sum_by_key, "segmented_sum"},
      {"segments_by_lengths", segments_by_lengths, "segmented_sum"},
      {"segments_argmax", segments_argmax, "segmented_sum"},
      {"weighted_doubles", weighted_by<double, 256>, "histogram_256"},
      {"weighted_longs", weighted_by<Int, 256>, "histogram_256"},
      {"weighted_skewed", weighted_skewed, "histogram_256"},
      {"scatter_argmax_wide", scatter_argmax_wide, "histogram_256"},
      {"histogram_50k", histogram_50k, "histogram_256"},
      {"stencil_images_28", stencil_images<28>, "stencil_2d"},
      {"stencil_images_100", stencil_images<100>, "stencil_2d"},
      {"pool", pool, "saxpy"},
      {"scan_rows_doubles", scan_rows_doubles, "scan_rows"},
  };
}

}  // namespace bench
