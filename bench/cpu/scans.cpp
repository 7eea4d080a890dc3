// The peers of ../scans.cpp.
#include <tbb/parallel_scan.h>

#include "loops.hpp"

namespace bench::cpu {
namespace {

/// `store(i, total)` gets the total of the elements up to and including i.
template <class T, class Element, class Combine, class Store>
T scan_indices(Int count, T identity, Element element, Combine combine, Store store) {
  const auto scan_range = [=](const Range& range, T total, bool is_final) {
    if (is_final) {
      for (Int i = range.begin(), end = range.end(); i < end; ++i) store(i, total = combine(total, element(i)));
    } else {
      for (Int i = range.begin(), end = range.end(); i < end; ++i) total = combine(total, element(i));
    }
    return total;
  };
  return tbb::parallel_scan(Range(0, count), identity, scan_range, combine);
}

void scan_all(const Contest& c) {
  const auto* x = c.data<std::int32_t>(0);
  auto result = c.room_for_result<std::int32_t>();
  std::int32_t* out = result.data();
  c.time("tbb", result, [&] {
    scan_indices(c.size(0), 0, [=](Int i) { return x[i]; }, std::plus<>(), [=](Int i, int total) { out[i] = total; });
  });
  c.time("std", result, [&] { std::inclusive_scan(par_unseq, x, x + c.size(0), out); });
}

void scan_rows(const Contest& c) {
  const auto* x = c.data<float>(0);
  const Int width = c.extent(0, 1);
  auto result = c.room_for_result<float>();
  float* out = result.data();
  c.time("tbb", result, [&] {
    for_each_index(c.extent(0, 0),
                   [=](Int row) { std::partial_sum(x + row * width, x + (row + 1) * width, out + row * width); });
  });
  c.time("std", result, [&] {
    for_each_index(c.extent(0, 0), [=](Int row) {
      std::inclusive_scan(std::execution::unseq, x + row * width, x + (row + 1) * width, out + row * width,
                          std::plus<float>(), 0.0F);
    });
  });
}

void recurrence(const Contest& c) {
  struct Step {
    float factor = 1, term = 0;
  };
  const float *factors = c.data<float>(0), *terms = c.data<float>(1);
  auto result = c.room_for_result<float>();
  const auto step = [=](Int i) { return Step{factors[i], terms[i]}; };
  const auto then = [](Step a, Step b) { return Step{a.factor * b.factor, a.term * b.factor + b.term}; };
  const auto store = [out = result.data()](Int i, Step total) { out[i] = total.term; };
  c.time("tbb", result, [&] { scan_indices(c.size(0), Step{}, step, then, store); });
}

void filter(const Contest& c) {
  const auto* x = c.data<float>(0);
  const auto keep = [](float v) { return v < 0.5F; };
  auto result = c.room_for_result<float>();
  float* out = result.data();
  const auto store = [=](Int i, Int count) {
    if (keep(x[i])) out[count - 1] = x[i];
  };
  c.time("tbb", result,
         [&] { scan_indices(c.size(0), Int{0}, [=](Int i) { return Int{keep(x[i])}; }, std::plus<>(), store); });
  c.time("std", result, [&] { std::copy_if(par_unseq, x, x + c.size(0), out, keep); });
}

}  // namespace

PeerTable scan_peers() {
  return {{"scan", scan_all}, {"scan_rows", scan_rows}, {"recurrence", recurrence}, {"filter", filter}};
}

}  // namespace bench::cpu
