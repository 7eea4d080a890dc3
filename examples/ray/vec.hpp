// Vectors of three numbers, for places and colours. A record's operators are plain functions of its `Exp`.
#pragma once

#include <accel/accel.hpp>

namespace examples::ray {

struct Vec {
  float x, y, z;
};

}  // namespace examples::ray

ACCEL_RECORD(examples::ray::Vec, x, y, z);

namespace examples::ray {

using V = accel::Exp<Vec>;
using Real = accel::Exp<float>;

inline V operator+(const V& a, const V& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline V operator-(const V& a, const V& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline V operator*(const Real& k, const V& a) { return {k * a.x, k * a.y, k * a.z}; }
inline Real inner(const V& a, const V& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline V normalised(const V& a) { return rsqrt(inner(a, a)) * a; }

}  // namespace examples::ray
