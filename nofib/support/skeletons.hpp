// Sends one element type through every skeleton, at sizes that are odd, unaligned and more than a tile.
#pragma once

#include "support/nofib.hpp"

namespace nofib {

/// `op` is associative and commutative, and `host` does the same to host elements.
template <class T, class Op, class Host>
void check_skeletons(Op op, Host host,
                     const std::vector<Shape<2>>& shapes = {Shape{1, 1}, Shape{37, 35}, Shape{3, 5712}}) {
  const auto program = compile([&](Acc<T, 2> m, Acc<T, 1> defaults, Acc<int, 1> targets, Acc<int, 1> lengths) {
    const auto v = flatten(m);
    return std::tuple{zip_with(v, reverse(v), op),
                      transpose(m),
                      fold1(v, op),
                      fold1(m, op, Axis{0}),
                      fold1(m, op, Axis{1}),
                      scan(v, op),
                      compact(v, targets < 4),
                      scatter(v, defaults, targets, op),
                      stencil(m, boundary::wrap, [&](auto at) { return op(at(1, 0), at(0, 1)); }),
                      scan(m, op, Axis{0}),
                      fold1(v, op, segments(lengths)),
                      scan(v, op, segments(lengths)),
                      zip_with(m, replicate(fold1(reverse(m), op, Axis{1}), m.extent(1), Axis{1}), op)};
  });
  for (const auto& shape : shapes) {
    CAPTURE(shape[0], shape[1]);
    const Int h = shape[0];
    const Int w = shape[1];
    const Int n = h * w;
    const auto values = random_elements<T>(n);
    const auto defaults = random_elements<T>(11, 9);
    const auto targets = random_between(n, 0, 9);
    const auto lengths = n < 40 ? std::vector{int(n)} : std::vector{1, 37, int(n) - 40, 2};
    const auto results = program(array_of(shape, values), vector_of(defaults), vector_of(targets), vector_of(lengths));
    const auto rows = host_fold(values, lines_along(shape, 1), {}, host);
    const auto parts = host_scan(values, lines_of_segments(lengths), {}, host);
    const auto scanned = host_scan(values, whole(n), {}, host);
    expect_values(get<0>(results), tabulate(n, [&](Int i) -> T { return host(values[i], values[n - 1 - i]); }));
    expect_values(get<1>(results), tabulate(n, [&](Int i) -> T { return values[i % h * w + i / h]; }));
    expect_values(get<2>(results), scanned.totals);
    expect_values(get<3>(results), host_fold(values, lines_along(shape, 0), {}, host));
    expect_values(get<4>(results), rows);
    expect_values(get<5>(results), scanned.inclusive);
    expect_values(get<6>(results), host_compact(values, [&](Int i) { return targets[i] < 4; }));
    expect_values(get<7>(results), host_scatter(values, defaults, targets, host));
    expect_values(get<8>(results),
                  tabulate(n, [&](Int i) -> T { return host(values[(i + w) % n], values[i / w * w + (i + 1) % w]); }));
    expect_values(get<9>(results), host_scan(values, lines_along(shape, 0), {}, host).inclusive);
    expect_values(get<10>(results), parts.totals);
    expect_values(get<11>(results), parts.inclusive);
    expect_values(get<12>(results), tabulate(n, [&](Int i) -> T { return host(values[i], rows[i / w]); }));
  }
}

}  // namespace nofib
