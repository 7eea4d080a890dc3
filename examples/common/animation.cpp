// The loops that drive a simulation.
#include "common/animation.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <optional>
#include <thread>

#include "common/timing.hpp"
#include "common/window.hpp"

namespace examples {
namespace {

Image coloured(const Frame& frame, const Palette& palette) {
  const std::vector<std::uint8_t> shades = frame.to_vector();
  std::vector<Pixel> pixels(shades.size());
  std::ranges::transform(shades, pixels.begin(), [&](std::uint8_t shade) { return palette[shade]; });
  return {frame.shape(), pixels};
}

/// Returns the number of steps taken.
int show_live(const std::string& name, const Simulation& simulation, std::optional<int> most_steps) {
  const Frame first = simulation.draw();
  Window window(name + ": space pauses", first.extent(1), first.extent(0));
  int steps = 0;
  bool paused = false;
  for (Input input; !input.closed && steps != most_steps; input = paused ? window.wait() : window.poll()) {
    paused ^= std::ranges::count(input.typed, ' ') % 2 != 0;
    if (paused) continue;
    const auto next_frame = std::chrono::steady_clock::now() + std::chrono::milliseconds(16);
    simulation.step();
    ++steps;
    window.show(coloured(simulation.draw(), simulation.palette));
    std::this_thread::sleep_until(next_frame);
  }
  return steps;
}

void record(const std::string& path, const Simulation& simulation, int steps, int every) {
  const Frame first = simulation.draw();
  std::optional<GifWriter> gif;
  if (!path.ends_with(".png")) gif.emplace(path, first.extent(1), first.extent(0), simulation.palette);
  Progress progress("Step", steps);
  for (int done = 0; done <= steps; ++done) {
    if (done > 0) {
      simulation.step();
      progress.step();
    }
    if (gif && (done % every == 0 || done == steps)) {
      std::vector<std::uint8_t> shades = simulation.draw().to_vector();
      gif->add(shades);
    }
  }
  if (gif) return gif->finish();
  write_png(path, coloured(simulation.draw(), simulation.palette));
}

}  // namespace

Palette gradient(std::initializer_list<std::uint32_t> colours) {
  Palette palette{};
  for (std::size_t k = 0; k < palette.size(); ++k) {
    const double place = static_cast<double>(k * (colours.size() - 1)) / 255;
    const std::size_t first = std::min(static_cast<std::size_t>(place), colours.size() - 2);
    palette[k] = 0xff000000;
    for (int channel = 0; channel < 3; ++channel) {
      const auto level = [&](std::size_t stop) { return colours.begin()[stop] >> (16 - 8 * channel) & 255; };
      palette[k] |= std::lround(std::lerp(level(first), level(first + 1), place - first)) << 8 * channel;
    }
  }
  return palette;
}

Animation::Animation(const std::string& name, const std::string& description, int steps, int every)
    : CommandLine(name, description, name + (GifWriter::available() ? ".gif" : ".png")),
      name_(name),
      steps_(steps),
      every_(every) {
  option("--steps", steps_, 0, 1'000'000'000, "How many to take");
  when_checking("--steps", steps_, 5);
  option("--every", every_, 1, 1'000'000'000, "The steps from one frame of the GIF to the next");
  flag("--window", live_, "Watch in a window, and write no file");
}

void Animation::play(const Settings& settings, const Simulation& simulation) const {
  const std::string backend = settings.backend.name();
  if (live_) {
    const int steps = show_live(name_, simulation, given("--steps") ? std::optional(steps_) : std::nullopt);
    std::printf("Showed %d steps on %s.\n", steps, backend.c_str());
  } else {
    if (!GifWriter::available() && !given("--output")) {
      std::fputs("This build has no giflib (libgif-dev), so it writes only the last frame.\n", stderr);
    }
    record(settings.output, simulation, steps_, every_);
    std::printf("Wrote %s (%d steps) on %s.\n", settings.output.c_str(), steps_, backend.c_str());
  }
  if (settings.benchmark) {
    benchmark("One step", simulation.step);
    benchmark("One step, drawn and read by the host", [&] {
      simulation.step();
      coloured(simulation.draw(), simulation.palette);
    });
  }
}

}  // namespace examples
