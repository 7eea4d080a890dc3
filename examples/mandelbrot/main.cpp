// Draws the Mandelbrot set or a Julia set into a PNG file, or explores it in a window.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

#include "common/command_line.hpp"
#include "common/timing.hpp"
#include "common/window.hpp"
#include "mandelbrot.hpp"

namespace examples::mandelbrot {
namespace {

constexpr int max_depth = 10'000'000;

constexpr std::array<View, 10> presets{{{},
                                        {0.20508818500545423, 0.5634322291469464, 6.375321937544527e-6, 629, 256},
                                        {0.4510757067879078, 0.38400832516911865, 7.632248223018773e-5, 399, 4},
                                        {0.3469337523117071, 0.42914692940048277, 3.508380713647269e-5, 505, 0x1p20},
                                        {-0.7902001921590814, 0.15569167229207115, 5.071115028132377e-4, 1176, 0x1p35},
                                        {0.023127178455019423, -0.8132534193596699, 3.6349313304610088e-9, 566, 4},
                                        {0.023127176148480418, -0.8132534192292978, 2.71444790387451e-10, 604, 4},
                                        {0.023127176156746785, -0.8132534189012781, 4.49615119202067e-12, 2000, 4},
                                        {0.2550376327692795, 5.601477261286254e-4, 7.351698819132829e-5, 1412, 256},
                                        {0.25498593633806477, 5.454015175328798e-4, 1.6858526052251987e-10, 10492, 4}}};
constexpr View whole_julia_set{.x = 0, .span = 3.4, .depth = 1000, .julia = true};

/// Drags with the mouse, zooms about the pointer, and obeys the keys.
void steer(View& view, const Input& input, int width, int height) {
  const double pixel_size = view.span / width;
  const double shrink = std::pow(0.8, input.wheel);
  view.x += ((input.mouse_x - width / 2.0) * (1 - shrink) - input.drag_x) * pixel_size;
  view.y += ((input.mouse_y - height / 2.0) * (1 - shrink) - input.drag_y) * pixel_size;
  view.span *= shrink;
  for (const char key : input.typed) {
    if (key == '+') view.depth = std::min(view.depth + view.depth / 4 + 1, max_depth);
    if (key == '-') view.depth -= view.depth / 5;
    if (key >= '0' && key <= '9') view = presets[key - '0'];
  }
}

/// Returns the last view.
View explore(const Renderer& render, View view, int width, int height) {
  Window window("mandelbrot: drag, scroll, + and - for depth, 0 to 9 for presets", width, height);
  window.show(render(view, width, height));
  for (Input input = window.wait(); !input.closed; input = window.wait()) {
    if (input.wheel == 0 && input.drag_x == 0 && input.drag_y == 0 && input.typed.empty()) continue;
    steer(view, input, width, height);
    window.show(render(view, width, height));
  }
  return view;
}

}  // namespace
}  // namespace examples::mandelbrot

int main(int argc, char** argv) {
  using namespace examples;
  using namespace examples::mandelbrot;
  View chosen;
  int width = 800;
  int height = 600;
  int preset = 0;
  double zoom = 1;
  bool single = false;
  bool live = false;

  CommandLine line("mandelbrot", "Draws the Mandelbrot set or a Julia set.", "mandelbrot.png");
  line.option("--width", width, 1, 16384, "In pixels");
  line.option("--height", height, 1, 16384, "In pixels");
  line.option("--preset", preset, 0, presets.size() - 1, "A view to start from; all but 0 need double precision");
  line.option("-x,--centre-x", chosen.x, -1e6, 1e6, "The real part of the centre");
  line.option("-y,--centre-y", chosen.y, -1e6, 1e6, "The imaginary part of the centre");
  line.option("--zoom", zoom, 1e-3, 1e18, "The magnification of the preset");
  line.option("--depth", chosen.depth, 1, max_depth, "The most rounds for each pixel");
  line.flag("--julia", chosen.julia, "Draw the Julia set of a constant");
  line.option("--julia-x", chosen.julia_x, -4, 4, "The real part of that constant");
  line.option("--julia-y", chosen.julia_y, -4, 4, "Its imaginary part");
  line.flag("--float", single, "Iterate in float, not double");
  line.flag("--window", live, "Explore in a window, and write the last view");

  return line.run(argc, argv, [&](const Settings& settings) {
    View view = chosen.julia && !line.given("--preset") ? whole_julia_set : presets[preset];
    if (line.given("-x")) view.x = chosen.x;
    if (line.given("-y")) view.y = chosen.y;
    if (line.given("--depth")) view.depth = chosen.depth;
    view.span /= zoom;
    view.julia = chosen.julia;
    view.julia_x = chosen.julia_x;
    view.julia_y = chosen.julia_y;

    const Renderer render = single ? make_renderer<float>(settings.backend) : make_renderer<double>(settings.backend);
    if (live) view = explore(render, view, width, height);
    if (settings.benchmark) benchmark("One picture", [&] { render(view, width, height); });
    with_progress("Drawing", [&] { write_png(settings.output, render(view, width, height)); });
    std::printf("Wrote %s (%d x %d) on %s.\n", settings.output.c_str(), width, height, settings.backend.name().c_str());
  });
}
