// SmoothLife: the Game of Life with continuous values, in which a cell is a disc and its neighbours are a ring.
#pragma once

#include <accel/accel.hpp>

namespace examples::smoothlife {

/// Values from 0 to 1 on a square torus.
using Field = accel::Matrix<float>;

struct Rule {
  double radius = 10;  ///< Of the ring, in pixels. The disc has a third of it.
  int mode = 2;        ///< From 1 to 4: how the fullness of the disc blends birth into survival.
  int time_mode = 1;   ///< 0 jumps to the transition's value; 1 grows or shrinks by it; 2 relaxes towards it.
  double dt = 0.1;
};

/// How alive a cell should be, given how full its ring and its disc are.
accel::Exp<float> transition(int mode, const accel::Exp<float>& ring, const accel::Exp<float>& disc);

/// Random discs of 0 and of 1.
Field splash(const accel::Backend& backend, int size, const Rule& rule, int seed);

/// One step of time, for fields of this size.
accel::Compiled<Field(Field)> make_step(const accel::Backend& backend, int size, const Rule& rule);

}  // namespace examples::smoothlife
