// States whose components lie along a short axis of one array, as NumPy's users keep them.
#include <accel/arrange.hpp>

#include "harness.hpp"
#include "slices.hpp"

namespace bench::programs {
namespace {

using namespace accel;

// The classical Runge-Kutta method, with a row for each point.
void lorenz() {
  const auto slope = [](const Grid& s) -> Grid {
    const Floats x = column(s, 0), y = column(s, 1), z = column(s, 2);
    return stack(10 * (y - x), x * (28 - z) - y, x * y - 2.6F * z, Axis{1});
  };
  const auto step = [&](auto, Grid s) {
    const Grid a = slope(s), b = slope(s + 0.005F * a), c = slope(s + 0.005F * b), d = slope(s + 0.01F * c);
    return s + 0.01F / 6 * (a + 2 * b + 2 * c + d);
  };
  measure([&](Grid s) { return abs(for_loop(30, s, step)); }, uniform(Shape{sized(1 << 20, 1 << 16, 20), 3}, 1));
}

// Lax and Friedrichs' scheme for a gas on a ring, with a row for each conserved quantity.
void euler() {
  const auto step = [](auto, Grid q) {
    const Floats density = row(q, 0), momentum = row(q, 1), energy = row(q, 2), speed = momentum / density;
    const Floats pressure = 0.4F * (energy - 0.5F * momentum * speed);
    const Grid flux = stack(momentum, momentum * speed + pressure, (energy + pressure) * speed);
    return 0.5F * (roll(q, 1) + roll(q, -1)) - 0.1F * (roll(flux, -1) - roll(flux, 1));
  };
  measure([&](Grid q) { return for_loop(50, q, step); }, uniform(Shape{3, sized(1 << 22, 1 << 18, 30)}, 1, 1, 0.1F));
}

}  // namespace

Programs component_programs() { return {{"lorenz", lorenz}, {"euler", euler}}; }

}  // namespace bench::programs
