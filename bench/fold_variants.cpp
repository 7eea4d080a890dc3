// The folds, scans and filters again with other shapes, alignments, operators and lengths of segments.
#include <algorithm>
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

/// About as many floats as a plain workload has, in rows of this length.
Matrix<float> rows_of(const Bench& b, Int length) { return grid(b, std::max<Int>(b.length() / length, 1), length); }

template <Int length, int axis>
void sum_shaped(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{axis}); }, rows_of(b, length));
}

void sum_few_rows(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{1}); }, grid(b, 5, b.length() / 5));
}

void sum_middle_axis(Bench& b) {
  const auto x = run(b.backend(), reshape(uniforms(b, b.length(), 1), Shape{b.length() / 256, 4, 64}));
  b.measure([](auto cube) { return sum(cube, Axis{1}); }, x);
}

void argmax_unaligned(Bench& b) {
  b.measure([](auto x) { return argmax(drop(x, 1)); }, uniforms(b, b.length(), 1));
}

void matrix_vector(Bench& b) {
  const auto product = [](auto m, auto x) { return sum(m * replicate(x, m.extent(0), Axis{0}), Axis{1}); };
  b.measure(product, grid(b, b.side(), b.side()), uniforms(b, b.side(), 2));
}

template <Int length>
void softmax_of(Bench& b) {
  const auto rows = [](auto x) {
    const auto along_rows = [&](const auto& totals) { return replicate(totals, x.extent(1), Axis{1}); };
    const auto weights = exp(x - along_rows(maximum(x, Axis{1})));
    return weights / along_rows(sum(weights, Axis{1}));
  };
  b.measure(rows, rows_of(b, length));
}

template <Int length, int axis>
void scan_shaped(Bench& b) {
  b.measure([](auto x) { return scan(x, _1 + _2, Axis{axis}); }, rows_of(b, length));
}

void scan_backwards(Bench& b) {
  b.measure([](auto x) { return exclusive_scan(x, 0, max(_1, _2), from_right); }, uniforms(b, b.length() - 3, 1));
}

void scan_extended(Bench& b) {
  b.measure([](auto x) { return extended_scan(x, 0, _1 + _2); }, keys(b, b.length(), 1, 4));
}

void scan_unaligned(Bench& b) {
  b.measure([](auto x) { return scan(drop(x, 1), _1 + _2); }, keys(b, b.length(), 1, 4));
}

void scan_segments(Bench& b) {
  const Int count = b.scaled(1 << 22);
  const auto offsets = skewed_offsets(b, count, 131072);
  b.measure([](auto x, auto starts) { return scan(x, _1 + _2, segment_offsets(starts)); },
            uniforms(b, offsets.at(count), 1), offsets);
}

template <int percent>
void filter_share(Bench& b) {
  b.measure([](auto x) { return filter(x, _1 < percent / 100.0); }, uniforms(b, b.length() - 3, 1));
}

void filter_bytes(Bench& b) {
  const auto x = run(b.backend(), generate(4 * b.length() - 3, [](auto i) { return cast<std::uint8_t>(hash(i, 1)); }));
  b.measure([](auto bytes) { return filter(bytes, _1 < 128); }, x);
}

void filter_pairs(Bench& b) {
  b.measure([](auto x, auto y) { return unzip(compact(zip(x, y), x < 0.5)); }, uniforms(b, b.length() / 2, 1),
            keys(b, b.length() / 2, 2, 100));
}

/// Segments whose lengths are below `bound`.
template <class T, Int bound>
void segments_of(Bench& b) {
  const Int count = std::max<Int>(b.length() * 8 / Int{sizeof(T)} / bound, 1);
  const auto offsets = run(b.backend(), extended_scan(keys(b, count, 6, bound), 0, _1 + _2));
  const auto x = run(b.backend(), generate(offsets.at(count), [](auto i) { return cast<T>(hash(i, 1) % 128); }));
  b.measure([](auto values, auto starts) { return fold(values, 0, max(_1, _2), segment_offsets(starts)); }, x, offsets);
}

}  // namespace

Workloads fold_variant_workloads() {
  return {
      {"sum_rows_3", sum_shaped<3, 1>, "sum_short_rows"},
      {"sum_rows_15", sum_shaped<15, 1>, "sum_short_rows"},
      {"sum_rows_37", sum_shaped<37, 1>, "sum_short_rows"},
      {"sum_rows_300", sum_shaped<300, 1>, "sum_short_rows"},
      {"sum_rows_1100", sum_shaped<1100, 1>, "sum_rows"},
      {"sum_few_rows", sum_few_rows, "sum_rows"},
      {"sum_columns_3", sum_shaped<3, 0>, "sum_columns"},
      {"sum_columns_100", sum_shaped<100, 0>, "sum_columns"},
      {"sum_middle_axis", sum_middle_axis, "sum_columns"},
      {"argmax_unaligned", argmax_unaligned, "sum"},
      {"matrix_vector", matrix_vector, "sum_rows"},
      {"softmax_10", softmax_of<10>, "softmax"},
      {"softmax_197", softmax_of<197>, "softmax"},
      {"softmax_5000", softmax_of<5000>, "softmax"},
      {"softmax_10001", softmax_of<10001>, "softmax"},
      {"softmax_16384", softmax_of<16384>, "softmax"},
      {"softmax_20000", softmax_of<20000>, "softmax"},
      {"softmax_32000", softmax_of<32000>, "softmax"},
      {"softmax_50257", softmax_of<50257>, "softmax"},
      {"softmax_128256", softmax_of<128256>, "softmax"},
      {"scan_rows_37", scan_shaped<37, 1>, "scan_rows"},
      {"scan_columns", scan_shaped<16384, 0>, "scan_rows"},
      {"scan_columns_3", scan_shaped<3, 0>, "scan_rows"},
      {"scan_columns_32", scan_shaped<32, 0>, "scan_rows"},
      {"scan_columns_100", scan_shaped<100, 0>, "scan_rows"},
      {"scan_backwards", scan_backwards, "scan"},
      {"scan_extended", scan_extended, "scan"},
      {"scan_unaligned", scan_unaligned, "scan"},
      {"scan_segments", scan_segments, "scan"},
      {"filter_few", filter_share<1>, "filter"},
      {"filter_most", filter_share<99>, "filter"},
      {"filter_bytes", filter_bytes, "filter"},
      {"filter_pairs", filter_pairs, "filter"},
      {"segments_short", segments_of<float, 8>, "segmented_sum"},
      {"segments_double", segments_of<double, 256>, "segmented_sum"},
      {"segments_bytes", segments_of<std::uint8_t, 1024>, "segmented_sum"},
  };
}

}  // namespace bench
