// Finds the edges in a PNG file.
#include <cstdio>
#include <stdexcept>

#include "canny.hpp"
#include "common/command_line.hpp"
#include "common/timing.hpp"

namespace {

using namespace accel;

/// Three overlapping discs of light, with grain.
auto test_card(int size) {
  return generate(Shape{size, size}, [&](auto y, auto x) {
    const auto grain = 0.04 * normal_at<float>(1, size * y + x);
    const auto disc = [&](double down, double across) {
      const auto distance = hypot(cast<float>(y) / size - down, cast<float>(x) / size - across);
      return select(distance < 0.275, 0.95F, 0.05F) + grain;
    };
    return examples::rgb(disc(0.35, 0.5), disc(0.625, 0.35), disc(0.625, 0.65));
  });
}

}  // namespace

int main(int argc, char** argv) {
  using namespace examples;
  std::string input;
  int low = 30;
  int high = 80;
  int size = 400;

  CommandLine line("canny", "Finds the edges in a picture.", "canny.png");
  line.option("picture", input, {}, "Any PNG file; a test card by default");
  line.option("--low", low, 0, 1500, "A gradient above this continues an edge");
  line.option("--high", high, 0, 1500, "A gradient above this starts one");
  line.option("--size", size, 1, 16384, "Of the test card, in pixels");
  line.when_checking("--size", size, 120);

  return line.run(argc, argv, [&](const Settings& settings) {
    if (low > high) throw std::invalid_argument("--low must not be above --high, which is " + std::to_string(high));
    const Image image = line.given("picture") ? read_png(input) : run(settings.backend, test_card(size));
    const auto detect = canny::make_detector(settings.backend);
    if (settings.benchmark) benchmark("One picture", [&] { detect(image, low, high); });
    with_progress("Finding edges", [&] { write_png(settings.output, detect(image, low, high)); });
    std::printf("Wrote %s (%ld x %ld) on %s.\n", settings.output.c_str(), image.extent(1), image.extent(0),
                settings.backend.name().c_str());
  });
}
