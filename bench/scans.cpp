// Workloads that scan.
#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

void scan_all(Bench& b) {
  b.measure([](auto x) { return scan(x, _1 + _2); }, keys(b, b.length(), 1, 4));
}

void scan_rows(Bench& b) {
  b.measure([](auto x) { return scan(x, _1 + _2); }, grid(b, b.side(), b.side()));
}

void recurrence(Bench& b) {
  const auto then = [](auto first, auto second) {
    auto [a1, b1] = first;
    auto [a2, b2] = second;
    return std::tuple{a1 * a2, b1 * a2 + b2};
  };
  const Int n = b.length() / 2;
  b.measure([&](auto factors, auto terms) { return std::get<1>(unzip(scan(zip(factors, terms), then))); },
            uniforms(b, n, 1), uniforms(b, n, 2));
}

void filter_half(Bench& b) {
  b.measure([](auto x) { return filter(x, _1 < 0.5); }, uniforms(b, b.length(), 1));
}

}  // namespace

Workloads scan_workloads() {
  return {{"scan", scan_all}, {"scan_rows", scan_rows}, {"recurrence", recurrence}, {"filter", filter_half}};
}

}  // namespace bench
