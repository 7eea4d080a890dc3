// Traces a scene into a PNG file.
#include <cstdio>

#include "common/command_line.hpp"
#include "common/timing.hpp"
#include "ray.hpp"

int main(int argc, char** argv) {
  using namespace examples;
  using namespace examples::ray;
  int width = 800;
  int height = 600;
  int bounces = 4;

  CommandLine line("ray", "Traces rays among spheres, with shadows and reflections.", "ray.png");
  line.option("--width", width, 1, 16384, "In pixels");
  line.option("--height", height, 1, 16384, "In pixels");
  line.option("--bounces", bounces, 0, 1000, "The most reflections of one ray");
  line.when_checking("--width", width, 120);
  line.when_checking("--height", height, 90);

  return line.run(argc, argv, [&](const Settings& settings) {
    const accel::Vector<Sphere> spheres{{{0.2F, 1.2F, 1.2F}, 1.2F, {0.9F, 0.9F, 0.9F}, 0.85F},
                                        {{-1.7F, 0.7F, -0.2F}, 0.7F, {0.9F, 0.05F, 0.03F}, 0.2F},
                                        {{1.9F, 0.6F, -0.5F}, 0.6F, {0.03F, 0.2F, 0.9F}, 0.2F},
                                        {{-0.2F, 0.35F, -1.5F}, 0.35F, {0.95F, 0.6F, 0.03F}, 0.3F}};
    const auto render = make_renderer(settings.backend);
    if (settings.benchmark) benchmark("One picture", [&] { render(spheres, width, height, bounces); });
    with_progress("Tracing", [&] { write_png(settings.output, render(spheres, width, height, bounces)); });
    std::printf("Wrote %s (%d x %d) on %s.\n", settings.output.c_str(), width, height, settings.backend.name().c_str());
  });
}
