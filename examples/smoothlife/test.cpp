// A step against direct convolution, and the transition against known values.
#include "smoothlife.hpp"
#include "support/nofib.hpp"

namespace examples::smoothlife {
namespace {

using namespace nofib;

double host_transition(int mode, double ring, double disc) {
  const auto rise = [](double x, double width) { return 1 / (1 + std::exp(-4 * x / width)); };
  const auto window = [&](double low, double high) { return rise(ring - low, 0.028) * (1 - rise(ring - high, 0.028)); };
  const double t = mode % 2 == 1 ? disc : rise(disc - 0.5, 0.147);
  return mode <= 2 ? std::lerp(window(0.257, 0.336), window(0.365, 0.549), t)
                   : window(std::lerp(0.257, 0.365, t), std::lerp(0.336, 0.549, t));
}

TEST_CASE("smoothlife's transition has the known values", "[examples]") {
  const Vector<float> rings{0.3F, 0.45F, 0.3F, 0.35F};
  const Vector<float> discs{0.1F, 0.9F, 0.9F, 0.5F};
  expect_near(zip_with(rings, discs, [](auto ring, auto disc) { return transition(2, ring, disc); }),
              {0.992043, 0.999975, 0.000111, 0.112102}, 1e-5);
}

TEST_CASE("a step of smoothlife matches direct convolution", "[examples]") {
  const int mode = GENERATE(1, 2, 3, 4);
  const int size = 24 + mode % 2;
  const Rule rule{.mode = mode, .time_mode = mode % 3};
  const auto start = random_reals(size * size, 0, 0.65);
  const auto wanted = tabulate(size * size, [&](Int k) {
    double disc = 0;
    double ring = 0;
    for (int dy = -10; dy <= 10; ++dy) {
      for (int dx = -10; dx <= 10; ++dx) {
        const auto ramp = [&](double edge) { return std::clamp(std::hypot(dx, dy) - edge + 0.5, 0.0, 1.0); };
        const double value = start[(k / size + dy + size) % size * size + (k + dx + size) % size];
        disc += value * (1 - ramp(10.0 / 3)) / 35.524035;
        ring += value * ramp(10.0 / 3) * (1 - ramp(10)) / 279.216312;
      }
    }
    const double goal = host_transition(mode, ring, disc);
    const std::array next{goal, start[k] + 0.1 * (2 * goal - 1), start[k] + 0.1 * (goal - start[k])};
    return std::clamp(next[rule.time_mode], 0.0, 1.0);
  });
  expect_near(make_step(backend(), size, rule)(Field(Shape{size, size}, start)), wanted, 1e-4);
}

TEST_CASE("smoothlife starts from patches of 0 and 1 that the seed chooses", "[examples]") {
  const auto field = splash(backend(), 45, {}, 1).to_vector();
  const auto alive = std::ranges::count(field, 1);
  CHECK(alive + std::ranges::count(field, 0) == 45 * 45);
  CHECK((alive > 200 && alive < 1600));
  CHECK(field != splash(backend(), 45, {}, 2).to_vector());
}

TEST_CASE("smoothlife neither dies out, fills the field nor stands still", "[examples]") {
  if (backend().name() == "cuda-emulator") {
    WARN("Skipped on the emulator, where this many steps take too long");
    return;
  }
  constexpr int size = 128;
  const auto step = make_step(backend(), size, {});
  const auto after = [&](int steps, Field field) {
    for (int k = 0; k < steps; ++k) field = step(field);
    return field;
  };
  const Field late = after(200, splash(backend(), size, {}, 1));
  const double alive = run(sum(late)).value() / (size * size);
  const double changed = run(sum(abs(after(20, late) - late))).value() / (size * size);
  CAPTURE(alive, changed);
  CHECK((alive > 0.005 && alive < 0.6));
  CHECK(changed > 0.005);
}

}  // namespace
}  // namespace examples::smoothlife
