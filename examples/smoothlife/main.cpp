// Runs SmoothLife from a random start.
#include <stdexcept>

#include "common/animation.hpp"
#include "smoothlife.hpp"

int main(int argc, char** argv) {
  using namespace accel;
  using namespace examples;
  using namespace examples::smoothlife;
  Rule rule;
  int size = 256;
  int seed = 1;

  Animation line("smoothlife", "Runs a continuous Game of Life.", 600, 4);
  line.option("--size", size, 8, 16384, "The width and height, in pixels");
  line.option("--seed", seed, 0, 2'000'000'000, "Chooses the start");
  line.option("--radius", rule.radius, 2, 1000, "Of the neighbourhood, in pixels");
  line.option("--rule", rule.mode, 1, 4, "1 and 2 blend two intervals, 3 and 4 their ends; 2 and 4 through a sigmoid");
  line.option("--time-mode", rule.time_mode, 0, 2, "0 jumps, 1 grows and shrinks, 2 relaxes");
  line.option("--dt", rule.dt, 0, 1, "The length of a step in time modes 1 and 2");
  line.when_checking("--size", size, 96);

  return line.run(argc, argv, [&](const Settings& settings) {
    if (size < 2 * rule.radius + 1) throw std::invalid_argument("--size must be more than twice --radius");
    Field field = splash(settings.backend, size, rule, seed);
    const auto step = make_step(settings.backend, size, rule);
    const auto draw = compile(settings.backend, [](auto life) { return cast<std::uint8_t>(255 * life); });
    line.play(settings, {.step = [&] { field = step(field); },
                         .draw = [&] { return draw(field); },
                         .palette = gradient({0x050a1e, 0x14647d, 0x46c88c, 0xfaf5c8})});
  });
}
