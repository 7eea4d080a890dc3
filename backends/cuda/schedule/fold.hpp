// The schedule of a FoldKernel: threads lie along the rows or across them, whichever way memory runs, and share out
// long rows.
#pragma once

#include <optional>

#include "cuda/schedule/tiling.hpp"

namespace accel::cuda {

enum class FoldLayout : std::uint8_t { long_rows, short_rows, tiny_rows, row_for_lane, columns };

struct FoldVariant {
  FoldLayout layout = FoldLayout::long_rows;
  bool aligned = false;
};

struct FoldSchedule {
  FoldVariant variant;
  Tiling tiling;
  Grid grid;
  int team = 1;   ///< The warps of a long row in a block, the lanes of a shorter one, or a block's vectors of columns.
  Int parts = 1;  ///< The blocks that share a row.
  Int scratch_bytes = 0;  ///< For their totals.
};

/// Which way the reads that depend on both the row and the position run through memory. Those of a sliding
/// window are consecutive both ways.
enum class FoldDirection : std::uint8_t { along, across, all_pairs, sliding };

struct FoldTraits {
  FoldTraits(const ir::Kernel& kernel, const Tuning& tuning);

  [[nodiscard]] FoldVariant general() const;
  [[nodiscard]] Tiling tiling(FoldLayout layout) const;
  [[nodiscard]] int resident_blocks(FoldLayout layout) const;
  /// Whether the vectors of each row start wherever its one read is aligned.
  [[nodiscard]] bool realigns(FoldVariant variant) const;
  [[nodiscard]] const Lanes& lanes(FoldVariant variant) const;
  /// Whether the threads of a column take turns at its positions.
  [[nodiscard]] bool interleaves_columns() const;
  /// Whether any launch may give a column to several blocks.
  [[nodiscard]] bool shares_columns() const;

  const ir::Kernel& kernel;
  const ir::FoldKernel& fold;
  const Tuning& tuning;
  FoldDirection direction;
  Int value_bytes;
  Int read_bytes;   ///< For each position.
  Int total_bytes;  ///< Of registers.
  /// Most of its reads serve a whole vector of columns, so its elements are mostly arithmetic.
  bool is_heavy = false;
  int threads;
  Tiling along, across;
  LaneChoice along_lanes;
  std::optional<LaneChoice> across_lanes;
  std::optional<Lanes> realigned_lanes;
};

FoldSchedule choose(const FoldTraits& traits, const runtime::Launch& launch);

}  // namespace accel::cuda
