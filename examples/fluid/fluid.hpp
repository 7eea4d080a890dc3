// Hot smoke in a box with open sides, by the method of stable fluids. Lengths are in cells and times in steps.
#pragma once

#include <accel/accel.hpp>

namespace examples::fluid {

using Grid = accel::Acc<float, 2>;
/// The velocity to the right, the velocity downwards, and the smoke.
using State = std::tuple<accel::Matrix<float>, accel::Matrix<float>, accel::Matrix<float>>;

struct Physics {
  double viscosity = 0;  ///< How fast velocity spreads.
  double diffusion = 0;  ///< How fast smoke spreads.
  int rounds = 40;       ///< Of Jacobi's method, for each linear system.
};

/// `field` after it has spread at this rate.
Grid diffuse(const Grid& field, double rate, int rounds);
/// `field` after the flow (u, v) has carried it.
Grid advect(const Grid& field, const Grid& u, const Grid& v);
/// The part of the flow that neither compresses nor expands.
std::tuple<Grid, Grid> project(const Grid& u, const Grid& v, int rounds);

/// One step, given the number of those before it.
accel::Compiled<State(accel::Matrix<float>, accel::Matrix<float>, accel::Matrix<float>, int)> make_step(
    const accel::Backend& backend, const Physics& physics);

}  // namespace examples::fluid
