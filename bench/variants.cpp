// Maps, folds and scans again with other element types and sizes, to show that their speed belongs to the skeletons.
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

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
  };
}

}  // namespace bench
