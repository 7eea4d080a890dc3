// The palette is a cubic Hermite curve through five colours, made once on the host.
#include "palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace examples::mandelbrot {
namespace {

struct Knot {
  double position;
  std::array<double, 3> colour;  // From 0 to 255.
  std::array<double, 3> slope;   // On a scale of 0 to 1.
};

constexpr std::array<Knot, 6> knots{{{0, {0, 7, 100}, {0.7843138, 2.4509804, 2.52451}},
                                     {0.16, {32, 107, 203}, {1.93816, 2.341629, 1.6544118}},
                                     {0.42, {237, 255, 255}, {1.7046283, 0, 0}},
                                     {0.6425, {255, 170, 0}, {0, -2.2812111, 0}},
                                     {0.8575, {0, 2, 0}, {0, 0, 0}},
                                     {1, {0, 7, 100}, {0.7843138, 2.4509804, 2.52451}}}};

Pixel colour_at(double position) {
  const auto* const to = std::ranges::upper_bound(knots, position, {}, &Knot::position);
  const auto* const from = to - 1;
  const double length = to->position - from->position;
  const double t = (position - from->position) / length;
  const double u = 1 - t;
  Pixel pixel = black;
  for (int channel = 0; channel < 3; ++channel) {
    const double level = from->colour[channel] * (1 + 2 * t) * u * u + to->colour[channel] * (1 + 2 * u) * t * t +
                         255 * length * t * u * (from->slope[channel] * u - to->slope[channel] * t);
    pixel |= static_cast<Pixel>(std::lround(std::clamp(level, 0.0, 255.0))) << 8 * channel;
  }
  return pixel;
}

}  // namespace

accel::Vector<Pixel> palette() {
  std::vector<Pixel> colours(palette_size);
  for (int k = 0; k < palette_size; ++k) colours[k] = colour_at(static_cast<double>(k) / palette_size);
  return accel::Vector<Pixel>(colours);
}

}  // namespace examples::mandelbrot
