// The averages over the disc and the ring are convolutions, and so products of spectra.
#include "smoothlife.hpp"

namespace examples::smoothlife {

using namespace accel;
using namespace accel::placeholders;

namespace {

Exp<float> sigmoid(const Exp<float>& x, const Exp<float>& middle, float width) {
  return 1 / (1 + exp((middle - x) * (4 / width)));
}

/// The spectra of the disc and the ring, each centred on (0, 0) and summing to 1.
auto kernel_spectra(int size, double radius) {
  const auto distance = generate(Shape{size, size}, [&](auto y, auto x) {
    return hypot(cast<float>(min(y, size - y)), cast<float>(min(x, size - x)));
  });
  const auto beyond = [&](double edge) { return clamp(distance - edge + 0.5, 0, 1); };
  const auto disc = 1 - beyond(radius / 3);
  const auto ring = beyond(radius / 3) * (1 - beyond(radius));
  return std::tuple{rfftn(disc / sum(disc)), rfftn(ring / sum(ring))};
}

}  // namespace

// The mode is a host value, so these choices are made while tracing and the kernel holds only the chosen case.
Exp<float> transition(int mode, const Exp<float>& ring, const Exp<float>& disc) {
  const auto between = [&](const Exp<float>& low, const Exp<float>& high) {
    return sigmoid(ring, low, 0.028F) * (1 - sigmoid(ring, high, 0.028F));
  };
  const float birth_low = 0.257F, birth_high = 0.336F, survival_low = 0.365F, survival_high = 0.549F;
  const Exp<float> alive = mode % 2 == 1 ? disc : sigmoid(disc, 0.5F, 0.147F);
  if (mode <= 2) return lerp(between(birth_low, birth_high), between(survival_low, survival_high), alive);
  return between(lerp(birth_low, survival_low, alive), lerp(birth_high, survival_high, alive));
}

Field splash(const Backend& backend, int size, const Rule& rule, int seed) {
  const Int discs = std::max(1L, std::lround(size * size / (rule.radius * rule.radius)));
  const int reach = static_cast<int>(rule.radius);
  // Each disc paints twice its number plus its colour, so that the maximum at a pixel comes from the last disc there.
  const auto paint = generate(Shape{discs, 2 * reach + 1, 2 * reach + 1},
                              [&](auto k, auto, auto) { return cast<int>(2 * k + bits_at(seed, k, 0) % 2); });
  const auto target = [&](auto k, auto row, auto column) {
    const auto radius = rule.radius / 3 * (1 + 2 * uniform_at<double>(seed, k, 1));
    const auto dy = row - reach;
    const auto dx = column - reach;
    const auto pixel = std::tuple{floor_mod(bits_at(seed, k, 2) + dy, size), floor_mod(bits_at(seed, k, 3) + dx, size)};
    return when(cast<double>(dx * dx + dy * dy) <= radius * radius, pixel);
  };
  return run(backend, cast<float>(permute(paint, fill(Shape{size, size}, 0), target, max(_1, _2)) % 2));
}

Compiled<Field(Field)> make_step(const Backend& backend, int size, const Rule& rule) {
  const auto spectra = run(backend, kernel_spectra(size, rule.radius));
  return compile(backend, [=](Acc<float, 2> field) {
    const auto spectrum = rfftn(field);
    const auto discs = irfftn(spectrum * std::get<0>(spectra), size);
    const auto rings = irfftn(spectrum * std::get<1>(spectra), size);
    return zip_with(field, rings, discs, [&](auto now, auto ring, auto disc) {
      const auto goal = transition(rule.mode, ring, disc);
      if (rule.time_mode == 0) return clamp(goal, 0, 1);
      return clamp(now + rule.dt * (rule.time_mode == 1 ? 2 * goal - 1 : goal - now), 0, 1);
    });
  });
}

}  // namespace examples::smoothlife
