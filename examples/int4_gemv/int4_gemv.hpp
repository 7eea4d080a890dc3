// The product of a vector and a matrix of 4-bit weights, as in a quantised language model.
#pragma once

#include <accel/accel.hpp>

#include <cstdint>

namespace examples::int4_gemv {

/// Word (k, row) holds that row's weights 8 k to 8 k + 7, from its lowest bits. Four bits q stand for (q - 8) times a
/// scale. Neighbours in memory belong to neighbouring rows, so they share the same eight elements of the vector.
using Weights = accel::Matrix<std::uint32_t>;
/// Scale (g, row) is for that row's g-th group of weights.
using Scales = accel::Matrix<accel::Half>;

struct Problem {
  Weights weights;
  Scales scales;
  accel::Vector<float> x;
};

/// `group` is a multiple of 8 that divides the length of a row.
accel::Acc<float, 1> multiply(const accel::Acc<std::uint32_t, 2>& weights, const accel::Acc<accel::Half, 2>& scales,
                              const accel::Acc<float, 1>& x, int group);

using Multiplier = accel::Compiled<accel::Vector<float>(Weights, Scales, accel::Vector<float>)>;
Multiplier make_multiplier(const accel::Backend& backend, int group);

Problem random_problem(const accel::Backend& backend, int rows, int columns, int group, int seed);

/// How far `y` is from the product in double precision on the host, as a share of that product's length.
double relative_error(const Problem& problem, const accel::Vector<float>& y);

}  // namespace examples::int4_gemv
