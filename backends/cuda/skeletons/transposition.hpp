// Finds the maps whose reads run down the columns of their output, and writes their tiled kernel.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cuda/generator.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

/// A map seen as a matrix, in which `staged` reads are consecutive from one row to the next.
class Transposition {
 public:
  static constexpr int threads = 256;

  struct Tiling {
    Int rows = 0, columns = 0, blocks = 0;
    Variant variant = 0;
  };

  /// Null if the map has no such reads.
  static std::unique_ptr<Transposition> find(const ir::Kernel& kernel, const ir::MapKernel& map, const Limits& limits);

  /// Nothing if tiles do not suit this launch.
  [[nodiscard]] std::optional<Tiling> tiling(const runtime::Launch& launch) const;
  /// Its entry is "transpose", and takes the rows and the columns.
  [[nodiscard]] std::string source(std::string_view algorithms, Variant variant) const;

 private:
  /// Any other variant is the rows of a flat tile.
  static constexpr Variant square_of_elements = 0, square_of_vectors = 1;

  void rewrite(const ir::MapKernel& map);
  void choose_staged();
  /// The rows and the columns of a tile.
  [[nodiscard]] std::array<int, 2> tile_shape(Variant variant) const;

  ir::Kernel kernel_;  ///< A copy that also has the values in terms of `row_` and `column_`.
  ir::Id size_ = ir::no_id, row_ = ir::no_id, column_ = ir::no_id;
  ir::Ids divisors_;  ///< The extents that make up a row, innermost first.
  ir::Ids values_, staged_;
  std::optional<Lanes> down_, across_;  ///< For whole vectors.
  Int thinnest_ = 0, fewest_flat_ = 0;
};

/// An extent, known to the host, that the map divides its index by; or `no_id`.
ir::Id row_length_of(const ir::Graph& graph, const ir::MapKernel& map);

}  // namespace accel::cuda
