// One generator for each skeleton. The skeleton that each is given lies within its kernel.
#pragma once

#include <memory>

#include "cuda/generator.hpp"

namespace accel::cuda {

using KernelPtr = std::shared_ptr<const ir::Kernel>;
using GeneratorPtr = std::unique_ptr<Generator>;

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::MapKernel& map, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::StencilKernel& stencil, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::FoldKernel& fold, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::RowKernel& row, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::ScanKernel& scan, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::PermuteKernel& permute, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::FilterKernel& filter, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SegmentKernel& segments, const Limits& limits);
GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SortKernel& sort, const Limits& limits);

}  // namespace accel::cuda
