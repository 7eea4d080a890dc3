// A stencil that takes some rows of its grid, a slab, as a grid of their own. Each round spoils one radius of rows at
// the slab's false edges.
#pragma once

#include "mpi/rules/rule.hpp"

namespace accel::mpi {

struct SlabKernel {
  std::shared_ptr<const ir::Kernel> kernel;  ///< Its further scalar is the slab's rows.
  Ids extents;                               ///< Of the whole grid, in that kernel's graph.
  std::vector<bool> is_grid;                 ///< For each input.
  Int radius = 0;
  bool wraps = false;
};

/// Nothing unless the kernel is a stencil that uses its outermost index only to read its neighbours.
std::optional<SlabKernel> slab_kernel(const ir::Kernel& kernel);

}  // namespace accel::mpi
