// Permutes and sorts with other types, operators and keys.
#include <algorithm>
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

void histogram_bytes(Bench& b) {
  b.measure([](auto x) { return histogram(x, 256); }, numbers<std::uint8_t>(b, 1, 3));
}

template <Int bins>
void histogram_skewed(Bench& b) {
  const auto u = uniforms(b, b.length(), 1);
  b.measure([](auto x) { return histogram(x, bins); }, run(b.backend(), cast<int>(pow(u, 16) * bins)));
}

void histogram_weighted(Bench& b) {
  b.measure([](auto weights, auto targets) { return scatter(weights, fill(1000, 0.0F), targets, _1 + _2); },
            uniforms(b, b.length(), 1), keys(b, b.length(), 2, 1000));
}

void histogram_late_peak(Bench& b) {
  const auto spread = keys(b, b.length(), 1, 1 << 20);
  const auto padded = imap(spread, [&](auto key, auto i) { return select(i < b.length() / 2, key, 0); });
  b.measure([](auto x) { return histogram(x, 1 << 20); }, run(b.backend(), padded));
}

void histogram_16k(Bench& b) {
  b.measure([](auto x) { return histogram(x, 1 << 14); }, keys(b, b.length(), 1, 1 << 14));
}

void scatter_maximum(Bench& b) {
  const auto highest = [](auto values, auto targets) { return scatter(values, fill(256, 0.0F), targets, max(_1, _2)); };
  b.measure(highest, uniforms(b, b.length(), 1), keys(b, b.length(), 2, 256));
}

/// The operator's leaves depend on each other, so no hardware atomic can do it.
void scatter_argmin(Bench& b) {
  const auto lowest = [](auto values, auto targets) {
    const auto numbered = imap(values, [](auto x, auto i) { return std::tuple{x, cast<std::int32_t>(i)}; });
    return unzip(scatter(numbered, fill(256, std::tuple{2.0F, 0}), targets, min(_1, _2)));
  };
  b.measure(lowest, uniforms(b, b.length(), 1), keys(b, b.length(), 2, 256));
}

/// As in a pass of a radix sort: each element joins the end of one of `streams` runs.
template <Int streams>
void scatter_streams(Bench& b) {
  const Int n = b.length() / 2;
  const auto places = run(b.backend(), cast<std::int32_t>(argsort(argsort(keys(b, n, 3, streams)))));
  b.measure([](auto x, auto targets) { return scatter(x, x, targets); }, uniforms(b, n, 1), places);
}

void scatter_shuffle(Bench& b) {
  const Int n = b.length() / 2;
  const auto shuffle = run(b.backend(), cast<std::int32_t>(iota(n) * 0x9E3779B1 % n));
  b.measure([](auto x, auto targets) { return scatter(x, x, targets); }, uniforms(b, n, 1), shuffle);
}

void sort_doubles(Bench& b) {
  b.measure([](auto x) { return sort(x); }, run(b.backend(), sqrt(cast<double>(hashes(b, b.length() / 4, 1)))));
}

void sort_few_values(Bench& b) {
  b.measure([](auto x) { return sort(x); }, keys(b, b.length() / 2, 1, 100));
}

void sort_positions(Bench& b) {
  b.measure([](auto x) { return argsort(x); }, uniforms(b, b.length() / 4, 1));
}

void sort_floats(Bench& b) {
  b.measure([](auto x) { return sort(x); }, run(b.backend(), uniforms(b, b.length() / 2 - 3, 1) - 0.5));
}

}  // namespace

Workloads permute_variant_workloads() {
  return {
      {"histogram_bytes", histogram_bytes, "histogram_256"},
      {"histogram_skewed", histogram_skewed<256>, "histogram_256"},
      {"histogram_weighted", histogram_weighted, "histogram_256"},
      {"histogram_1m_skewed", histogram_skewed<1 << 20>, "histogram_1m"},
      {"histogram_late_peak", histogram_late_peak, "histogram_1m"},
      {"histogram_16k", histogram_16k, "histogram_256"},
      {"scatter_maximum", scatter_maximum, "histogram_256"},
      {"scatter_argmin", scatter_argmin, "histogram_256"},
      {"scatter_in_order", scatter_streams<1>, "saxpy"},
      {"scatter_streams", scatter_streams<256>, "gather"},
      {"scatter_random", scatter_streams<1 << 30>, "gather"},
      {"scatter_shuffle", scatter_shuffle, "gather"},
      {"sort_doubles", sort_doubles, "sort"},
      {"sort_few_values", sort_few_values, "sort"},
      {"sort_positions", sort_positions, "sort"},
      {"sort_floats", sort_floats, "sort"},
  };
}

}  // namespace bench
