// Finds the maps whose reads run down the columns of their output, and writes their tiled kernel.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cuda/generator.hpp"
#include "cuda/skeletons/matrix_view.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

/// A map seen as a matrix, in which `staged` reads are consecutive from one row to the next.
class Transposition {
 public:
  static constexpr int threads = 256;

  struct Tiling {
    Int rows = 0, columns = 0, tile_columns = 0, blocks = 0;
    Variant variant = 0;
  };

  /// Null if no view has such reads. The views must outlive it.
  static std::unique_ptr<Transposition> find(std::span<const MatrixView> views, const Limits& limits);

  /// Nothing if tiles do not suit this launch.
  [[nodiscard]] std::optional<Tiling> tiling(const runtime::Launch& launch) const;
  /// Its entry is "transpose", and takes the rows, the columns, and the columns of a tile.
  [[nodiscard]] std::string source(Variant variant) const;

 private:
  static constexpr Variant square_of_elements = 0, square_of_vectors = 1, flat = 2, shifted = 3;

  void choose_staged();
  /// A flat tile has at most as many cells as a square one.
  [[nodiscard]] int tile_side(Variant variant) const;

  const MatrixView* view_ = nullptr;
  ir::Ids staged_;
  std::optional<Lanes> down_, across_;  ///< For whole vectors.
  bool can_shift_ = false;
  Int thinnest_ = 0, fewest_flat_ = 0, fewest_shifted_ = 0;
};

}  // namespace accel::cuda
