// Films the collision of two galaxies.
#include "common/animation.hpp"
#include "nbody.hpp"

int main(int argc, char** argv) {
  using namespace examples;
  using namespace examples::nbody;
  int count = 3000;
  int size = 400;
  int seed = 1;
  double dt = 0.02;

  Animation line("nbody", "Collides two galaxies, with gravity between all pairs of bodies.", 600, 4);
  line.option("--bodies", count, 1, 1 << 24, "How many there are");
  line.option("--size", size, 1, 16384, "The width and height, in pixels");
  line.option("--seed", seed, 0, 2'000'000'000, "Chooses the start");
  line.option("--dt", dt, 0, 1, "The length of a step");
  line.when_checking("--bodies", count, 200);

  return line.run(argc, argv, [&](const Settings& settings) {
    Bodies bodies = galaxies(settings.backend, count, seed);
    const auto step = make_step(settings.backend);
    const auto camera = make_camera(settings.backend);
    line.play(settings, {.step = [&] { bodies = step(bodies, static_cast<float>(dt)); },
                         .draw = [&] { return camera(bodies, size); },
                         .palette = gradient({0x02020a, 0x6e8cff, 0xffe6b4, 0xffffff})});
  });
}
