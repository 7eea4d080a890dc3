// The schedule of several rounds of a loop of one stencil in one pass: tiles on a small grid, and on a large vector or
// matrix, strips within a frame of tiles.
#pragma once

#include "cuda/schedule/temporal_strips.hpp"
#include "cuda/schedule/temporal_tiles.hpp"

namespace accel::cuda {

/// A schedule may use tiles and one kind of strips.
enum class TemporalVariant : std::uint8_t { tiles, unaligned_strips, aligned_strips };

struct TemporalSchedule {
  Int rounds = 0;
  std::vector<Int> extents, core;
  Box cores;  ///< The grid in cores. Strips compute those in the box, and tiles the rest.
  Grid tile_grid;
  std::optional<StripSchedule> strips;
};

struct TemporalTraits {
  /// `fed` is as `runtime::Launch::fed_inputs`.
  TemporalTraits(const ir::Kernel& kernel, std::span<const std::size_t> fed, const Tuning& tuning);

  LoopState state;
  const Tuning& tuning;
  std::optional<TemporalTiles> tiles;
  std::optional<TemporalStrips> strips;
  bool waits_for_arithmetic;
};

/// The most that a launch with these scalars should take: 1 where single rounds are faster.
Int choose_rounds(const TemporalTraits& traits, std::span<const ir::Bits> scalars);

/// For a launch of more than one round.
TemporalSchedule choose(const TemporalTraits& traits, const runtime::Launch& launch);

}  // namespace accel::cuda
