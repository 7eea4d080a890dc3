// Writes and sizes the kernel of device/round_strips.cuh.
#pragma once

#include <optional>

#include "cuda/generator.hpp"
#include "cuda/skeletons/box.hpp"
#include "cuda/skeletons/round_state.hpp"
#include "cuda/skeletons/windows.hpp"

namespace accel::cuda {

class RoundStrips {
 public:
  /// Nothing unless the grid is a vector or a matrix, dummy values can do no harm, and the stencil is cheap enough for
  /// memory to be what it waits for.
  static std::optional<RoundStrips> find(const RoundState& state, const Limits& limits, Int most_rounds);

  /// A launch takes exactly this many.
  [[nodiscard]] Int rounds() const { return rounds_; }
  /// Sets the box to the cores that strips can compute. False, and it stays empty, if they are too few.
  bool claim(std::span<const Int> extents, std::span<const Int> core, Box& cores) const;
  [[nodiscard]] bool is_aligned(const runtime::Launch& launch, Int row_length) const;

  [[nodiscard]] std::string source(bool aligned) const;
  /// Computes the cores that it has claimed.
  void launch(Launcher& launcher, Variant variant, Int row_length, std::span<const Int> core, const Box& cores) const;

 private:
  RoundStrips(const RoundState& state, const Limits& limits);

  [[nodiscard]] Int halo() const;
  [[nodiscard]] Int useful_columns() const;

  RoundState state_;
  Limits limits_;
  std::vector<Tap> taps_;
  Windows others_;
  int width_, reach_y_ = 0, reach_x_ = 0;
  Int rounds_ = 0, line_registers_ = 0;
};

}  // namespace accel::cuda
