// Temporal blocking: several rounds of a stencil loop in one pass over the grid, so that most find their input in the
// cache.
#pragma once

#include "analysis/time_levels.hpp"
#include "codegen/parameters.hpp"
#include "cpu/execution.hpp"
#include "cpu/schedule/blocking_schedule.hpp"
#include "runtime/device.hpp"

namespace accel::cpu {

/// Works in the kernel's own tiles and with its own code, so the result has the bits of single rounds.
class TemporalBlocking {
 public:
  using Levels = analysis::HandedOn::Levels;

  /// Refers to the kernel, which is a stencil with no fault, and to the tuning.
  TemporalBlocking(const ir::Kernel& kernel, Int tile, int threads, const Tuning& tuning);

  /// As `Routine::most_rounds`.
  [[nodiscard]] Int depth(Scalars scalars, std::span<const std::size_t> fed_inputs) const;
  /// `levels` gives the launch's outputs for each of the kernel's, which takes one more grid of scratch space.
  void run(const Code& code, const runtime::Launch& launch, const Levels& levels, const Execution& execution) const;

 private:
  /// The parameters of each round.
  [[nodiscard]] std::vector<std::byte> pack_rounds(const runtime::Launch& launch, const Levels& levels,
                                                   std::span<const runtime::BufferPtr> spares) const;

  const ir::Kernel* kernel_;
  codegen::Parameters parameters_;
  BlockingChooser chooser_;
};

}  // namespace accel::cpu
