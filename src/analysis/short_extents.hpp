// The extents of a run's large inputs that are as short as a point's coordinates. A loop repays a plan that has those
// compiled in, as it can then keep an array for each component.
#pragma once

#include <map>

#include "analysis/extents.hpp"

namespace accel::analysis {

class ShortExtents {
 public:
  using Values = std::map<std::size_t, Bits>;  ///< By position among the scalars.

  ShortExtents(const Graph& graph, const InputShapes& shapes);

  /// Whether any run could have one.
  [[nodiscard]] bool are_possible() const { return !grids_.empty(); }
  [[nodiscard]] Values of(std::span<const Bits> scalars) const;

 private:
  std::vector<InputShapes::Positions> grids_;
};

}  // namespace accel::analysis
