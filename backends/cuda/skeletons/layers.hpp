// Writes and sizes stencil_layers of device/stencil.cuh.
#pragma once

#include "cuda/generator.hpp"
#include "cuda/skeletons/box.hpp"

namespace accel::cuda {

class Layers {
 public:
  /// Both must outlive it.
  Layers(const ir::Kernel& kernel, const ir::StencilKernel& stencil);

  /// Whether the grid has work for `fewest_threads`, and so many cells outside the box of its patches that those, being
  /// slow and scattered, would cost more than the patches save. Patches save more with `has_vectors`.
  [[nodiscard]] bool suit(const Box& box, bool has_vectors, Int fewest_threads) const;
  [[nodiscard]] std::string source(std::string_view algorithms, int threads) const;
  void launch(Launcher& launcher, Variant variant, const Box& box, int threads) const;

 private:
  const ir::Kernel* kernel_;
  const ir::StencilKernel* stencil_;
  int depth_;
  ir::Ids positions_;  ///< Of the reads that stay near their cell,
  Int reach_ = 0;      ///< and how near on the first axis.
};

}  // namespace accel::cuda
