// Several rounds of a stencil loop in one pass over the grid, so that most of them find their input in the cache.
#pragma once

#include <optional>
#include <vector>

#include "codegen/parameters.hpp"
#include "cpu/execution.hpp"
#include "cpu/skeletons/generator.hpp"
#include "runtime/device.hpp"

namespace accel::cpu {

/// Works in the kernel's own tiles and with its own code, so the result has the bits of single rounds.
class Rounds {
 public:
  /// Keeps a reference to the kernel, which is a stencil with no fault.
  Rounds(const ir::Kernel& kernel, int threads);

  /// As `Routine::most_rounds`.
  [[nodiscard]] Int most(Scalars scalars, std::span<const std::size_t> fed_inputs) const;
  /// Takes one more grid of scratch space for each output.
  void run(const Code& code, const runtime::Launch& launch, const Execution& execution) const;

 private:
  /// The grid as a ring of tiles, each of which reads those up to `reach` away.
  struct Ring {
    Int cells, tiles, reach;
  };
  /// How far a read may go along one axis.
  struct Move {
    Int distance = 0;
    bool wraps = false;
  };
  using Moves = std::vector<Move>;

  [[nodiscard]] std::optional<Moves> moves_of(ir::Id index) const;
  [[nodiscard]] std::optional<Ring> ring_for(Scalars scalars, std::span<const std::size_t> fed_inputs) const;

  const ir::Kernel* kernel_;
  const ir::StencilKernel* stencil_;
  codegen::Parameters parameters_;
  int threads_;
  /// For each input, over all its reads; nothing if one of them is not of a neighbour.
  std::vector<std::optional<Moves>> moves_;
};

}  // namespace accel::cpu
