// A map written in terms of a row and a column, so that its divisions of the index cancel.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ir/kernel.hpp"
#include "runtime/device.hpp"

namespace accel::cuda {

struct MatrixView {
  ir::Kernel kernel;  ///< A copy that also has the nodes below.
  ir::Id size = ir::no_id, row = ir::no_id, column = ir::no_id;
  ir::Ids divisors;  ///< The extents that make up a row, innermost first.
  ir::Ids values;

  /// The rows and the columns, unless the divisors do not divide this launch's size.
  [[nodiscard]] std::optional<std::array<Int, 2>> shape(const runtime::Launch& launch) const;
};

/// A view for each way that the map splits its index by extents that the host knows.
std::vector<MatrixView> matrix_views(const ir::Kernel& kernel, const ir::MapKernel& map);

}  // namespace accel::cuda
