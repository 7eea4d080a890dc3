// Writes the C++ for a kernel: one generator a skeleton, each with a few variants for different classes of extents.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "ir/kernel.hpp"

namespace accel::cpu {

using Scalars = std::span<const ir::Bits>;

/// Refers to its kernel, and is thread-safe. Variant 0 suits any launch.
struct Generator {
  std::function<std::string(int variant)> source;
  std::function<int(Scalars)> choose = [](Scalars) { return 0; };
};

/// Only how a permute is shared may depend on `threads`.
Generator make_generator(const ir::Kernel& kernel, int threads);

Generator generator_for(const ir::Kernel& kernel, const ir::MapKernel& map);
Generator generator_for(const ir::Kernel& kernel, const ir::StencilKernel& stencil);
Generator generator_for(const ir::Kernel& kernel, const ir::FoldKernel& fold);
Generator generator_for(const ir::Kernel& kernel, const ir::RowKernel& row);
Generator generator_for(const ir::Kernel& kernel, const ir::ScanKernel& scan);
Generator generator_for(const ir::Kernel& kernel, const ir::SegmentKernel& segments);
Generator generator_for(const ir::Kernel& kernel, const ir::FilterKernel& filter);
Generator generator_for(const ir::Kernel& kernel, const ir::PermuteKernel& permute, int threads);
Generator generator_for(const ir::Kernel& kernel, const ir::SortKernel& sort);

/// The value of a constant or an argument.
Int extent_at(const ir::Graph& graph, ir::Id extent, Scalars scalars);

}  // namespace accel::cpu
