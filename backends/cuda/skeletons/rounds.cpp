// Chooses between single rounds, tiles and strips by rough counts of clock cycles.
#include "cuda/skeletons/rounds.hpp"

#include <numeric>

#include "cuda/skeletons/sizes.hpp"

namespace accel::cuda {
namespace {

constexpr Int cycles_of_launch = 4000;
/// What one multiprocessor gets of the memory's bandwidth.
constexpr Int bytes_each_cycle = 14;

}  // namespace

Rounds::Rounds(const RoundState& state, const Limits& limits, Variant first)
    : state_(state),
      limits_(limits),
      first_(first),
      tiles_(RoundTiles::find(state, limits)),
      strips_(tiles_ ? RoundStrips::find(state, limits, tiles_->most_rounds()) : std::nullopt) {}

Int Rounds::most(std::span<const Int> extents) const {
  if (!tiles_ || std::ranges::max(extents) > RoundTiles::longest_axis) return 1;
  if (strips_) {
    const std::vector<Int> core = tiles_->core(extents, strips_->rounds());
    Box cores = RoundTiles::cut(extents, core);
    const bool large = limits_.small_tiles || cores.count_outside() > Int{2} * limits_.multiprocessors;
    if (large && strips_->claim(extents, core, cores)) return strips_->rounds();
  }
  if (limits_.small_tiles) return tiles_->most_rounds();

  const Int cells = std::accumulate(extents.begin(), extents.end(), Int{1}, std::multiplies());
  Int best = 1;
  Int fewest_cycles = cycles_of_launch + cells / limits_.multiprocessors * 2 * state_.bytes() / bytes_each_cycle;
  for (Int rounds = tiles_->most_rounds(); rounds > 1; rounds /= 2) {
    const Int cycles = (cycles_of_launch + tiles_->cycles(extents, rounds)) / rounds;
    if (cycles >= fewest_cycles) continue;
    fewest_cycles = cycles;
    best = rounds;
  }
  return best;
}

std::string Rounds::source(Variant variant) const {
  return variant == first_ + tiled ? tiles_.value().source()
                                   : strips_.value().source(variant == first_ + aligned_strips);
}

void Rounds::launch(Launcher& launcher, const runtime::Launch& launch, std::span<const Int> extents) const {
  const RoundTiles& tiles = tiles_.value();
  const std::vector<Int> core = tiles.core(extents, launch.rounds);
  Box cores = RoundTiles::cut(extents, core);
  if (strips_ && launch.rounds == strips_->rounds() && strips_->claim(extents, core, cores)) {
    const Variant variant = strips_->is_aligned(launch, extents.back()) ? aligned_strips : unaligned_strips;
    strips_->launch(launcher, first_ + variant, extents.back(), core, cores);
  }
  tiles.launch(launcher, first_ + tiled, extents, core, cores, launch.rounds);
}

}  // namespace accel::cuda
