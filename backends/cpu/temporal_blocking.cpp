// The grid is cut into bands. In a band, each round follows the one before at a distance of `halo` and covers that
// much less at both ends; a second pass fills the triangles left between the bands. The rounds write in turn to one
// grid more than a field has time levels, and that distance also keeps each from overwriting what the one before reads.
#include "cpu/temporal_blocking.hpp"

#include <algorithm>
#include <climits>
#include <cstring>

namespace accel::cpu {
namespace {

/// A host under which a stencil kernel computes only some of its tiles, on the calling thread and through the cache.
struct Part : Host {
  Part(Int begin, Int end, bool has_failed)
      : Host{run_part, nullptr, nullptr, nullptr, LLONG_MAX, 1, has_failed ? 1 : 0}, first(begin), stop(end) {}

  static void run_part(Host& host, long long /*count*/, long long /*grain*/, Body body, const void* closure) {
    const auto& part = static_cast<const Part&>(host);
    body(closure, part.first, part.stop);
  }

  Int first, stop;
};

}  // namespace

TemporalBlocking::TemporalBlocking(const ir::Kernel& kernel, Int tile, int threads, const Tuning& tuning)
    : kernel_(&kernel), parameters_(kernel), chooser_(kernel, tile, threads, tuning) {}

Int TemporalBlocking::depth(Scalars scalars, std::span<const std::size_t> fed_inputs) const {
  const std::optional<TileRing> ring = chooser_.ring_for(scalars, fed_inputs);
  return ring ? ring->depth : 1;
}

std::vector<std::byte> TemporalBlocking::pack_rounds(const runtime::Launch& launch, const Levels& levels,
                                                     std::span<const runtime::BufferPtr> spares) const {
  std::vector<void*> inputs(launch.inputs.begin(), launch.inputs.end()), outputs(levels.size());
  std::vector<std::byte> packed(launch.rounds * parameters_.bytes());
  std::vector<ir::Bits> scalars(launch.scalars.begin(), launch.scalars.end());
  const ir::Id counter = std::get<ir::StencilKernel>(kernel_->skeleton).round;
  for (Int round = 0; round < launch.rounds; ++round) {
    for (std::size_t k = 0; k < levels.size(); ++k) {
      const std::size_t age = (launch.rounds - 1 - round) % (levels[k].size() + 1);
      outputs[k] = age < levels[k].size() ? launch.outputs[levels[k][age]] : spares[k]->address();
    }
    parameters_.pack(scalars, inputs, outputs, &packed[round * parameters_.bytes()]);
    if (counter != ir::no_id) ++scalars[ir::Argument(kernel_->graph, counter).position()];
    for (std::size_t k = 0; k < levels.size(); ++k) {
      for (const std::size_t level : levels[k]) std::swap(inputs[launch.fed_inputs[level]], outputs[k]);
    }
  }
  return packed;
}

void TemporalBlocking::run(const Code& code, const runtime::Launch& launch, const Levels& levels,
                           const Execution& execution) const {
  const TileRing ring = chooser_.ring_for(launch.scalars, launch.fed_inputs).value();
  const Int rounds = launch.rounds, halo = ring.halo;

  std::vector<runtime::BufferPtr> spares;
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const std::size_t bytes = static_cast<std::size_t>(ring.cells) * size_of(kernel_->outputs[k]);
    spares.push_back(execution.allocator()(bytes));
    // No round writes a level that is older than the pass.
    for (std::size_t age = rounds; age < levels[k].size(); ++age)
      std::memcpy(launch.outputs[levels[k][age]], launch.inputs[launch.fed_inputs[levels[k][age - rounds]]], bytes);
  }
  const std::vector<std::byte> packed = pack_rounds(launch, levels, spares);
  const auto compute = [&](Int round, Int begin, Int end) {
    Part part(begin, end, execution.fault().has_value());
    if (begin < end) code.entry()(&packed[round * parameters_.bytes()], part);
  };

  const Int bands = chooser_.bands(ring, rounds);
  const auto edge = [&](Int band) { return ring.tiles * band / bands; };
  execution.team().parallel(bands, 1, [&](Int first_band, Int end_band) {
    const Int step = ring.advance;
    for (Int band = first_band; band < end_band; ++band) {
      for (Int front = edge(band); front < edge(band + 1); front += step) {
        const Int next = std::min(front + step, edge(band + 1));
        for (Int round = 0; round < rounds; ++round) {
          compute(round, std::max(front - round * halo, edge(band) + round * halo), next - round * halo);
        }
      }
    }
  });
  execution.team().parallel(bands, 1, [&](Int first_band, Int end_band) {
    for (Int band = first_band; band < end_band; ++band) {
      const Int end = edge(band + 1), next_start = end % ring.tiles;
      for (Int round = 1; round < rounds; ++round) {
        compute(round, end - round * halo, end);
        compute(round, next_start, next_start + round * halo);
      }
    }
  });
}

}  // namespace accel::cpu
