// A ray tracer for spheres on a chequered floor, with shadows and reflections. The floor is at y = 0, and y is up.
#pragma once

#include "common/image.hpp"
#include "vec.hpp"

namespace examples::ray {

struct Sphere {
  Vec centre;
  float radius;
  Vec colour;
  float shine;  ///< The share of the light that it mirrors.
};

}  // namespace examples::ray

ACCEL_RECORD(examples::ray::Sphere, centre, radius, colour, shine);

namespace examples::ray {

/// The light that arrives along a ray of unit direction, by way of at most `bounces` mirrors.
V trace(const accel::Acc<Sphere, 1>& spheres, const V& origin, const V& direction, const accel::Exp<int>& bounces);

/// Draws the spheres at a width, a height and a number of bounces.
accel::Compiled<Image(accel::Vector<Sphere>, int, int, int)> make_renderer(const accel::Backend& backend);

}  // namespace examples::ray
