// The colours around the set.
#pragma once

#include "common/image.hpp"

namespace examples::mandelbrot {

constexpr int palette_size = 2048;
constexpr Pixel black = 0xff000000;

/// A cycle through deep blue, white, orange and black.
accel::Vector<Pixel> palette();

}  // namespace examples::mandelbrot
