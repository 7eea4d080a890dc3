// The grids that a stencil hands from one round of a loop to the next, seen as one grid of records.
#pragma once

#include <algorithm>
#include <vector>

#include "cuda/skeletons/sizes.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

struct RoundState {
  const ir::Kernel* kernel = nullptr;
  const ir::StencilKernel* stencil = nullptr;
  std::vector<std::size_t> fed;  ///< For each output, the input that it is in the next round.

  /// The output that feeds an input; past the last if there is none.
  [[nodiscard]] std::size_t leaf_of_input(std::size_t input) const {
    return std::ranges::find(fed, input) - fed.begin();
  }
  [[nodiscard]] std::size_t leaf_of_read(ir::Id read) const {
    return leaf_of_input(kernel->graph[kernel->graph[read].operands[0]].imm);
  }
  [[nodiscard]] Int bytes() const { return record_bytes(kernel->graph, stencil->values); }

  /// The reads of the state that `roots` make.
  [[nodiscard]] ir::Ids reads(std::span<const ir::Id> roots) const {
    ir::Ids found = ir::reachable(kernel->graph, roots);
    std::erase_if(found,
                  [&](ir::Id id) { return kernel->graph[id].op != ir::Op::read || leaf_of_read(id) == fed.size(); });
    return found;
  }

  /// Defines `Index`; the record `Values`; and `Inputs` and `Outputs`, whose each(a, f) calls f(grid, leaf).
  void describe(Source& source, bool aligned) const {
    source.record("Index", stencil->indices);
    source.record("Values", stencil->values);
    source.outputs("Outputs", "Values", fed.size(), aligned);
    source.append("struct Inputs {\ntemplate <class F>\nstatic ACCEL_DEVICE void each(const Parameters& a, F f) {\n");
    for (std::size_t k = 0; k < fed.size(); ++k) source.append(cat("f(a.in", fed[k], ", &Values::v", k, ");\n"));
    source.append("}\n};\n");
  }
};

}  // namespace accel::cuda
