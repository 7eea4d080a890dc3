// The Mandelbrot set and its Julia sets, coloured by how soon each point escapes.
#pragma once

#include <accel/accel.hpp>

#include "common/image.hpp"

namespace examples::mandelbrot {

/// What to draw. It is an argument of the compiled program, so changing it compiles nothing.
struct View {
  double x = -0.7;  ///< The centre.
  double y = 0;
  double span = 3.067;  ///< The width of the picture in the complex plane.
  int depth = 100;      ///< The most rounds of z <- z^2 + c.
  double bound = 16;    ///< A point has escaped once |z|^2 reaches this.
  bool julia = false;   ///< Whether c is the constant below, rather than the point itself.
  double julia_x = -0.8;
  double julia_y = 0.156;
};

/// Draws a view at a width and a height.
using Renderer = accel::Compiled<Image(View, int, int)>;

/// Iterates in `float` or `double`.
template <class Real>
Renderer make_renderer(const accel::Backend& backend);

}  // namespace examples::mandelbrot

ACCEL_RECORD(examples::mandelbrot::View, x, y, span, depth, bound, julia, julia_x, julia_y);
