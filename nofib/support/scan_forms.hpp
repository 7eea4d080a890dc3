// Runs all five forms of scan, from either side, and compares them with the host's.
#pragma once

#include "support/nofib.hpp"

namespace nofib {

/// `rest` is whatever follows the operator: an axis or segments, and `from_right`.
template <class A, class... Rest>
auto scan_forms(const A& a, const Rest&... rest) {
  const auto [before, totals] = exclusive_scan_with_total(a, affine_seed, then, rest...);
  return std::tuple{scan(a, then, rest...),
                    scan(a, affine_seed, then, rest...),
                    exclusive_scan(a, affine_seed, then, rest...),
                    before,
                    totals,
                    extended_scan(a, affine_seed, then, rest...)};
}

template <class A, class Over>
auto scan_forms_from(From from, const A& a, const Over& over) {
  return from == From::left ? scan_forms(a, over) : scan_forms(a, over, from_right);
}

/// `longer` are the lines of the extended scan.
template <class Results>
void expect_scan_forms(const Results& results, const std::vector<Affine>& values, const Lines& lines,
                       const Lines& longer, From from) {
  const auto seeded = host_scan(values, lines, affine_seed, then, from);
  expect_values(get<0>(results), host_scan(values, lines, {}, then, from).inclusive);
  expect_values(get<1>(results), seeded.inclusive);
  expect_values(get<2>(results), seeded.exclusive);
  expect_values(get<3>(results), seeded.exclusive);
  expect_values(get<4>(results), seeded.totals);
  expect_values(get<5>(results), host_extend(seeded, lines, longer, from));
}

}  // namespace nofib
