// Bodies in a plane, each pulled by all the others.
#pragma once

#include <accel/accel.hpp>

namespace examples::nbody {

struct Body {
  float mass;
  float x, y;
  float vx, vy;
};
using Bodies = accel::Vector<Body>;

/// Distances are lengthened by about this much, so that a near miss gives no huge pull.
constexpr float softening = 0.05F;

/// Two spinning discs of mass 1, on course to collide.
Bodies galaxies(const accel::Backend& backend, int count, int seed);

/// Moves the bodies on by a time. The constant of gravity is 1.
accel::Compiled<Bodies(Bodies, float)> make_step(const accel::Backend& backend);

/// How crowded each pixel of a square of this many pixels is, from 0 to 255.
accel::Compiled<accel::Matrix<std::uint8_t>(Bodies, int)> make_camera(const accel::Backend& backend);

}  // namespace examples::nbody

ACCEL_RECORD(examples::nbody::Body, mass, x, y, vx, vy);
