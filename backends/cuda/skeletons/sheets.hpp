// Writes and sizes the map over a matrix of device/map.cuh.
#pragma once

#include "cuda/generator.hpp"
#include "cuda/skeletons/matrix_view.hpp"
#include "cuda/skeletons/sizes.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

/// The rectangle of a matrix that a warp takes.
struct Sheet {
  static constexpr int threads = 256;

  int lane_rows = 1;          ///< The rows that the lanes are spread over.
  int rows = 1, columns = 1;  ///< The cells of a lane.

  [[nodiscard]] Int height() const { return Int{lane_rows} * rows; }
  [[nodiscard]] Int breadth() const { return Int{warp_size} / lane_rows * columns; }

  /// The warps that cover a matrix; 0 if more than a fifth of their cells would be idle.
  [[nodiscard]] Int count(std::array<Int, 2> shape) const {
    const Int warps = divide_up(shape[0], height()) * divide_up(shape[1], breadth());
    return warps * height() * breadth() / 5 * 4 <= shape[0] * shape[1] && warps < Int{1} << 31 ? warps : 0;
  }

  /// Its entry is "map", and takes the rows and the columns.
  [[nodiscard]] std::string source(const MatrixView& view, std::string_view algorithms) const {
    Source source(view.kernel, algorithms);
    source.record("Values", view.values);
    source.function("Cell", "Values", view.values, {{"row", {view.row}}, {"column", {view.column}}});
    source.outputs("Outputs", "Values", view.values.size(), false);
    source.entry("map", threads, 0, "i64 rows, i64 columns",
                 cat("map_sheets<Cell, Outputs, ", threads, ", ", lane_rows, ", ", rows, ", ", columns,
                     ">(a, faults, rows, columns);"));
    return std::move(source).text();
  }
};

}  // namespace accel::cuda
