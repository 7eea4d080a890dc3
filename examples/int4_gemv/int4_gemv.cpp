// Unpacking is a map, so it fuses into the sum and the weights are never stored unpacked.
#include "int4_gemv.hpp"

#include <cmath>
#include <vector>

namespace examples::int4_gemv {

using namespace accel;

Acc<float, 1> multiply(const Acc<std::uint32_t, 2>& weights, const Acc<Half, 2>& scales, const Acc<float, 1>& x,
                       int group) {
  const auto products = imap(weights, [&](auto word, auto k, auto row) {
    Exp<float> total = 0.0F;
    for (int nibble = 0; nibble < 8; ++nibble) {  // A host loop, so the kernel has it unrolled.
      total += (cast<float>(word >> 4 * nibble & 15) - 8) * x(8 * k + nibble);
    }
    return total * cast<float>(scales(k / (group / 8), row));
  });
  return sum(products, Axis{0});
}

Multiplier make_multiplier(const Backend& backend, int group) {
  return compile(backend, [group](auto weights, auto scales, auto x) { return multiply(weights, scales, x, group); });
}

Problem random_problem(const Backend& backend, int rows, int columns, int group, int seed) {
  return {run(backend, random_bits(Shape{columns / 8, rows}, 3 * seed)),
          run(backend, cast<Half>(random_uniform<float>(Shape{columns / group, rows}, 3 * seed + 1) / 64)),
          run(backend, random_normal<float>(columns, 3 * seed + 2))};
}

double relative_error(const Problem& problem, const Vector<float>& y) {
  const auto weights = problem.weights.to_vector();
  const auto scales = problem.scales.to_vector();
  const auto x = problem.x.to_vector();
  const Int rows = problem.weights.extent(1);
  const Int group = problem.x.size() / problem.scales.extent(0);
  std::vector<double> exact(rows);
  for (Int column = 0; column < problem.x.size(); ++column) {
    for (Int row = 0; row < rows; ++row) {
      const double q = weights[column / 8 * rows + row] >> column % 8 * 4 & 15;
      exact[row] += (q - 8) * scales[column / group * rows + row] * x[column];
    }
  }
  double error = 0;
  double length = 0;
  for (Int row = 0; row < rows; ++row) {
    error = std::hypot(error, y.at(row) - exact[row]);
    length = std::hypot(length, exact[row]);
  }
  return error / length;
}

}  // namespace examples::int4_gemv
