// Chooses between single rounds, tiles and strips by rough counts of clock cycles.
#include "cuda/schedule/temporal_blocking.hpp"

#include "cuda/schedule/unrolling.hpp"

namespace accel::cuda {

TemporalTraits::TemporalTraits(const ir::Kernel& kernel, std::span<const std::size_t> fed, const Tuning& tuning)
    : state{kernel, std::get<ir::StencilKernel>(kernel.skeleton), {fed.begin(), fed.end()}},
      tuning(tuning),
      tiles(TemporalTiles::find(state, tuning)),
      strips(tiles ? TemporalStrips::find(state, tuning.temporal, tiles->most_rounds) : std::nullopt),
      waits_for_arithmetic(count_operations(kernel.graph, state.stencil.interior) >
                           tuning.temporal.operations_for_each_byte * state.bytes()) {}

Int choose_rounds(const TemporalTraits& traits, std::span<const ir::Bits> scalars) {
  const auto& [state, tuning, tiles, strips, waits_for_arithmetic] = traits;
  const Tuning::Temporal& temporal = tuning.temporal;
  const Int multiprocessors = tuning.device.multiprocessors;
  const std::vector<Int> extents = extents_at(state.kernel.graph, state.stencil, {.scalars = scalars});
  if (!tiles || std::ranges::max(extents) > TemporalTiles::longest_axis) return 1;
  const Int cells = Box(extents).count_all();
  if (waits_for_arithmetic && !temporal.always_pays && cells > multiprocessors * temporal.cells_that_hide_a_launch)
    return 1;
  if (strips) {
    const std::vector<Int> core = tiles->core(extents, strips->rounds, tuning);
    Box cores = cut_into_cores(extents, core);
    const bool is_large =
        temporal.always_pays || cores.count_all() > temporal.fewest_waves_for_strips * multiprocessors;
    if (is_large && strips->claim(state.stencil, extents, core, cores)) return strips->rounds;
  }
  if (temporal.always_pays) return tiles->most_rounds;

  Int best = 1;
  Int fewest_cycles = temporal.launch_cycles + cells / multiprocessors * 2 * state.bytes() / temporal.bytes_each_cycle;
  for (Int rounds = tiles->most_rounds; rounds > 1; rounds /= 2) {
    const Int cycles = (temporal.launch_cycles + tiles->cycles(extents, rounds, tuning)) / rounds;
    if (cycles >= fewest_cycles) continue;
    fewest_cycles = cycles;
    best = rounds;
  }
  return best;
}

TemporalSchedule choose(const TemporalTraits& traits, const runtime::Launch& launch) {
  const LoopState& state = traits.state;
  const TemporalTiles& tiles = traits.tiles.value();
  std::vector<Int> extents = extents_at(state.kernel.graph, state.stencil, launch);
  std::vector<Int> core = tiles.core(extents, launch.rounds, traits.tuning);
  Box cores = cut_into_cores(extents, core);
  std::optional<StripSchedule> strips;
  if (traits.strips && launch.rounds == traits.strips->rounds &&
      traits.strips->claim(state.stencil, extents, core, cores)) {
    strips = traits.strips->cover(state, launch, extents.back(), core, cores);
  }
  const int threads = traits.tuning.temporal.tile_threads;
  const Grid grid{cores.count_outside(), threads, static_cast<std::size_t>(2 * state.bytes() * threads * tiles.cells)};
  return {launch.rounds, std::move(extents), std::move(core), std::move(cores), grid, strips};
}

}  // namespace accel::cuda
