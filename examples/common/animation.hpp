// Runs a simulation step by step into a GIF, a PNG or a window.
#pragma once

#include <accel/array.hpp>

#include <functional>
#include <initializer_list>
#include <string>

#include "common/command_line.hpp"
#include "common/gif.hpp"

namespace examples {

/// Positions in a palette.
using Frame = accel::Matrix<std::uint8_t>;

/// Fades through two or more colours, written as 0xRRGGBB.
Palette gradient(std::initializer_list<std::uint32_t> colours);

struct Simulation {
  std::function<void()> step;
  std::function<Frame()> draw;
  Palette palette;
};

/// The command line of an animated example, which adds --steps, --every and --window.
class Animation : public CommandLine {
 public:
  /// By default it takes `steps` steps and draws a frame after `every` so many.
  Animation(const std::string& name, const std::string& description, int steps, int every);

  /// An output that ends in .png gets the last frame, and any other gets a GIF.
  void play(const Settings& settings, const Simulation& simulation) const;

 private:
  std::string name_;
  int steps_;
  int every_;
  bool live_ = false;
};

}  // namespace examples
