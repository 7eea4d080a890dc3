// Takes several rounds of a loop of one stencil in one pass: by tiles on a small grid, and on a large vector or matrix
// by strips within a frame of tiles.
#pragma once

#include "cuda/skeletons/round_strips.hpp"
#include "cuda/skeletons/round_tiles.hpp"

namespace accel::cuda {

class Rounds {
 public:
  /// How many variants it has.
  static constexpr Variant variants = 3;

  /// Its variants start at `first`.
  Rounds(const RoundState& state, const Limits& limits, Variant first);

  [[nodiscard]] const std::vector<std::size_t>& fed() const { return state_.fed; }
  /// 1 where single rounds are faster.
  [[nodiscard]] Int most(std::span<const Int> extents) const;
  [[nodiscard]] std::string source(Variant variant) const;
  void launch(Launcher& launcher, const runtime::Launch& launch, std::span<const Int> extents) const;

 private:
  static constexpr Variant tiled = 0, unaligned_strips = 1, aligned_strips = 2;

  RoundState state_;
  Limits limits_;
  Variant first_;
  std::optional<RoundTiles> tiles_;
  std::optional<RoundStrips> strips_;
};

}  // namespace accel::cuda
