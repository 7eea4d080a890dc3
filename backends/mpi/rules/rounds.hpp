// Temporal blocking across ranks: one deep halo serves several rounds of a stencil.
//
// The local device runs the stencil on slabs with no change, so it may block those rounds too. A CPU takes its block
// and the halo as one slab. A GPU takes its block alone while the halo travels, and then mends the block's spoilt ends
// from the seams: the three halos of rows around each.
#pragma once

#include "analysis/time_levels.hpp"
#include "mpi/rules/slab_kernel.hpp"

namespace accel::mpi {

class DeepHalos {
 public:
  explicit DeepHalos(SlabKernel slab);
  /// Null unless the kernel has a `slab_kernel`.
  static std::unique_ptr<DeepHalos> of(const ir::Kernel& kernel);

  /// The same on every rank, whatever its device.
  [[nodiscard]] Int most_rounds(const Context& context, Scalars scalars) const;
  [[nodiscard]] std::string describe(const Context& context, Scalars scalars) const;
  /// It frees an input that is also an output as soon as it can.
  void run(Context& context, const Operands& operands, Int rounds, std::span<const std::size_t> fed_inputs);

 private:
  using Buffers = std::vector<runtime::BufferPtr>;

  /// The rounds of one launch.
  struct Pass {
    const Operands& operands;
    Int rounds = 0;
    std::span<const std::size_t> fed_inputs;
    Cuts cuts;  ///< In rows, as `halo` is.
    Int halo = 0, row_size = 0;

    [[nodiscard]] Int row_bytes(Type type) const { return row_size * static_cast<Int>(size_of(type)); }
  };

  /// Each gives this rank's blocks of the outputs.
  Buffers run_slab(Context& context, const Pass& pass);
  Buffers run_block_and_seams(Context& context, const Pass& pass);

  /// Asks `grid` once for each distinct grid, and gathers the other inputs.
  Buffers inputs_of(Context& context, const Pass& pass,
                    const std::function<runtime::BufferPtr(std::size_t input)>& grid) const;
  /// Adds what all ranks' slabs lack of an input, and gives the memory of this rank's.
  runtime::BufferPtr want_slab(Context& context, Fetch& fetch, const Pass& pass, std::size_t input) const;
  [[nodiscard]] Range slab_of(const Cuts& cuts, int rank, Int halo) const;
  [[nodiscard]] std::vector<Range> seams_of(const Cuts& cuts, int rank, Int halo) const;
  /// On a slab of so many rows. Gives the last outputs.
  Buffers take_rounds(Context& context, const Pass& pass, Int rows, Buffers inputs);

  SlabKernel slab_;
  analysis::HandedOn handed_on_;
  std::shared_ptr<const runtime::Routine> routine_, single_round_;
};

}  // namespace accel::mpi
