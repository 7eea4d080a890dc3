// Unpacking is a map, so it fuses into the sum over each row and the weights are never stored unpacked.
#include "int4_gemv.hpp"

#include <cmath>

namespace examples::int4_gemv {

using namespace accel;

Acc<float, 1> multiply(const Acc<std::uint32_t, 2>& weights, const Acc<Half, 2>& scales, const Acc<float, 1>& x,
                       int group) {
  const auto products = imap(weights, [&](auto word, auto row, auto k) {
    Exp<float> total = 0.0F;
    for (int nibble = 0; nibble < 8; ++nibble) {  // A host loop, so the kernel has it unrolled.
      total += (cast<float>(word >> 4 * nibble & 15) - 8) * x(8 * k + nibble);
    }
    return total * cast<float>(scales(row, k / (group / 8)));
  });
  return sum(products, Axis{1});
}

Multiplier make_multiplier(const Backend& backend, int group) {
  return compile(backend, [group](auto weights, auto scales, auto x) { return multiply(weights, scales, x, group); });
}

Problem random_problem(const Backend& backend, int rows, int columns, int group, int seed) {
  return {run(backend, random_bits(Shape{rows, columns / 8}, 3 * seed)),
          run(backend, cast<Half>(random_uniform<float>(Shape{rows, columns / group}, 3 * seed + 1) / 64)),
          run(backend, random_normal<float>(columns, 3 * seed + 2))};
}

double relative_error(const Problem& problem, const Vector<float>& y) {
  const auto weights = problem.weights.to_vector();
  const auto scales = problem.scales.to_vector();
  const auto x = problem.x.to_vector();
  const std::size_t group = x.size() / problem.scales.extent(1);
  double error = 0;
  double length = 0;
  for (Int row = 0; row < problem.weights.extent(0); ++row) {
    double exact = 0;
    for (std::size_t column = 0; column < x.size(); ++column) {
      const std::size_t k = row * x.size() + column;
      exact += (static_cast<double>(weights[k / 8] >> k % 8 * 4 & 15) - 8) * scales[k / group] * x[column];
    }
    error = std::hypot(error, y.at(row) - exact);
    length = std::hypot(length, exact);
  }
  return error / length;
}

}  // namespace examples::int4_gemv
