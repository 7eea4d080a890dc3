// Small inputs are left out, so that they share one plan whatever their shapes.
#include "analysis/short_extents.hpp"

#include <set>

namespace accel::analysis {

ShortExtents::ShortExtents(const Graph& graph, const InputShapes& shapes) {
  if (!ir::has_node(graph, Op::loop)) return;
  std::set<InputShapes::Positions> grids;
  for (Id id = 0; id < graph.size(); ++id) {
    if (const auto shape = shapes.shape_with(graph, id); shape.size() > 1) grids.emplace(shape.begin(), shape.end());
  }
  grids_.assign(grids.begin(), grids.end());
}

ShortExtents::Values ShortExtents::of(std::span<const Bits> scalars) const {
  constexpr Bits longest = 4, fewest_elements = 1024;
  Values found;
  for (const InputShapes::Positions& shape : grids_) {
    Bits size = 1;
    for (const std::size_t position : shape) size *= scalars[position];
    for (const std::size_t position : shape) {
      if (size >= fewest_elements && scalars[position] >= 2 && scalars[position] <= longest)
        found.emplace(position, scalars[position]);
    }
  }
  return found;
}

}  // namespace accel::analysis
