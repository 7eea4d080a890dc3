// Writes and sizes the map over a matrix of device/sheets.cuh.
#pragma once

#include "cuda/generator.hpp"
#include "cuda/skeletons/matrix_view.hpp"
#include "cuda/skeletons/sizes.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

/// The rectangle of a matrix that a warp takes.
struct Sheet {
  static constexpr int threads = 256;
  static constexpr Int most_blocks_y = 65535;

  int lane_rows = 1;          ///< The rows that the lanes are spread over.
  int rows = 1, columns = 1;  ///< The cells of a lane.

  [[nodiscard]] Int height() const { return Int{lane_rows} * rows; }
  [[nodiscard]] Int breadth() const { return Int{warp_size} / lane_rows * columns; }

  /// Whether at most a fifth of the cells would be idle.
  [[nodiscard]] bool suits(std::array<Int, 2> shape) const {
    const Int cells = round_up(shape[0], height()) * round_up(shape[1], breadth());
    return cells / 5 * 4 <= shape[0] * shape[1] && std::max(shape[0], shape[1]) < Int{1} << 31;
  }

  void launch(Launcher& launcher, Variant variant, std::array<Int, 2> shape) const {
    // A block's warps lie side by side as far as that leaves few of them idle.
    const Int across = divide_up(shape[1], breadth());
    int side_by_side = threads / warp_size;
    while (round_up(across, side_by_side) * 7 > across * 8) side_by_side /= 2;
    const Int bands = divide_up(shape[0], height() * (threads / warp_size / side_by_side));
    const Int layers = divide_up(bands, most_blocks_y);
    const Grid grid{divide_up(across, side_by_side), threads, 0, static_cast<int>(divide_up(bands, layers)),
                    static_cast<int>(layers)};
    launcher.launch(launcher.function(variant, "map"), grid, shape[0], shape[1],
                    std::countr_zero(static_cast<unsigned>(side_by_side)));
  }

  [[nodiscard]] std::string source(const MatrixView& view, std::string_view algorithms) const {
    Source source(view.kernel, algorithms);
    source.record("Values", view.values);
    source.function("Cell", "Values", view.values, {{"row", {view.row}}, {"column", {view.column}}});
    source.outputs("Outputs", "Values", view.values.size(), false);
    source.entry("map", threads, 0, "i64 rows, i64 columns, i64 bits",
                 cat("map_sheets<Cell, Outputs, ", threads, ", ", lane_rows, ", ", rows, ", ", columns,
                     ">(a, faults, u32(rows), u32(columns), int(bits));"));
    return std::move(source).text();
  }
};

}  // namespace accel::cuda
