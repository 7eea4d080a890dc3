// The grid is cut into bands. In a band, each round follows the one before at a distance of `reach` and covers that
// much less at both ends; a second pass fills the triangles left between the bands. The rounds write to two grids in
// turn, and that distance also keeps each from overwriting what the one before still reads.
#include "cpu/rounds.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "cpu/skeletons/source.hpp"

namespace accel::cpu {
namespace {

using ir::Id;
using ir::Op;

constexpr Int most_rounds_in_pass = 16;
/// What the rounds that one thread has in flight may take of the caches.
constexpr Int bytes_in_flight = 2 << 20;
/// No neighbour is further, which keeps sums of distances from overflowing.
constexpr Int furthest_step = 1 << 10;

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

Rounds::Rounds(const ir::Kernel& kernel, int threads)
    : kernel_(&kernel),
      stencil_(&std::get<ir::StencilKernel>(kernel.skeleton)),
      parameters_(kernel),
      threads_(threads),
      moves_(kernel.inputs.size(), Moves(stencil_->extents.size())) {
  for (const Id id : ir::reachable(kernel.graph, stencil_->values)) {
    const ir::Node& node = kernel.graph[id];
    if (node.op != Op::read) continue;
    std::optional<Moves>& all = moves_[kernel.graph[node.operands[0]].imm];
    const std::optional<Moves> moves = moves_of(node.operands[1]);
    if (!moves) all.reset();
    for (std::size_t axis = 0; all && axis < all->size(); ++axis) {
      (*all)[axis].distance = std::max((*all)[axis].distance, (*moves)[axis].distance);
      (*all)[axis].wraps |= (*moves)[axis].wraps;
    }
  }
}

std::optional<Rounds::Moves> Rounds::moves_of(Id index) const {
  const ir::Graph& graph = kernel_->graph;
  Moves moves(stencil_->extents.size());
  for (std::size_t axis = moves.size(); axis-- > 0;) {
    const Id extent = stencil_->extents[axis];
    Id along = index;
    if (axis > 0) {
      if (graph[index].op != Op::ravel || graph[index].operands[2] != extent) return std::nullopt;
      along = graph[index].operands[1];
      index = graph[index].operands[0];
    }
    for (; along != stencil_->indices[axis]; along = graph[along].operands[0]) {
      const ir::Node& node = graph[along];
      const auto step = node.op == Op::add ? graph.integer(node.operands[1]) : std::nullopt;
      const bool is_rule = node.op == Op::clamp_index || node.op == Op::mirror_index || node.op == Op::wrap_index;
      if (step && *step >= -furthest_step && *step <= furthest_step) {
        moves[axis].distance += std::abs(*step);
      } else if (is_rule && node.operands[1] == extent) {
        moves[axis].wraps |= node.op == Op::wrap_index;
      } else {
        return std::nullopt;
      }
    }
  }
  return moves;
}

std::optional<Rounds::Ring> Rounds::ring_for(Scalars scalars, std::span<const std::size_t> fed_inputs) const {
  if (!std::ranges::all_of(fed_inputs, [&](std::size_t input) { return moves_[input].has_value(); })) return {};
  Int cells = 1, reach = 0;
  for (std::size_t axis = 0; axis < stencil_->extents.size(); ++axis) {
    const Int extent = extent_at(kernel_->graph, stencil_->extents[axis], scalars);
    Int distance = 0;
    for (const std::size_t input : fed_inputs) {
      const Move& move = (*moves_[input])[axis];
      // Wrapping along the first axis is what makes the tiles a ring.
      distance = std::max(distance, move.wraps && axis > 0 ? extent : move.distance);
    }
    cells *= extent;
    reach = reach * extent + distance;
    if (reach > cells) return std::nullopt;
  }
  const Int tile = tile_of(*kernel_), short_tiles = cells % tile != 0 ? 1 : 0;
  return Ring{cells, cells / tile + short_tiles, std::max<Int>((reach + tile - 1) / tile, 1) + short_tiles};
}

Int Rounds::most(Scalars scalars, std::span<const std::size_t> fed_inputs) const {
  const std::optional<Ring> ring = ring_for(scalars, fed_inputs);
  if (!ring) return 1;
  const Int bytes_of_round = ring->reach * tile_of(*kernel_) * (bytes_of(kernel_->inputs) + bytes_of(kernel_->outputs));
  const Int rounds =
      std::min({most_rounds_in_pass, bytes_in_flight / bytes_of_round, ring->tiles / threads_ / (2 * ring->reach)});
  // Two rounds move no less memory together than apart.
  return rounds > 2 ? rounds : 1;
}

void Rounds::run(const Code& code, const runtime::Launch& launch, const Execution& execution) const {
  const Ring ring = ring_for(launch.scalars, launch.fed_inputs).value();
  const Int rounds = launch.rounds, reach = ring.reach;

  std::vector<runtime::BufferPtr> spares;
  std::array<std::vector<void*>, 2> grids{{{launch.outputs.begin(), launch.outputs.end()}, {}}};
  for (const ir::Type type : kernel_->outputs) {
    spares.push_back(execution.allocator()(static_cast<std::size_t>(ring.cells) * size_of(type)));
    grids[1].push_back(spares.back()->address());
  }
  std::vector<void*> inputs(launch.inputs.begin(), launch.inputs.end());
  std::vector<std::byte> packed(rounds * parameters_.bytes());
  for (Int round = 0; round < rounds; ++round) {
    const std::vector<void*>& outputs = grids[(rounds - 1 - round) % 2];
    parameters_.pack(launch.scalars, inputs, outputs, &packed[round * parameters_.bytes()]);
    for (std::size_t k = 0; k < outputs.size(); ++k) inputs[launch.fed_inputs[k]] = outputs[k];
  }
  const auto compute = [&](Int round, Int begin, Int end) {
    Part part(begin, end, execution.fault().has_value());
    if (begin < end) code.entry()(&packed[round * parameters_.bytes()], part);
  };

  const Int bands = threads_ * std::clamp<Int>(ring.tiles / threads_ / (8 * rounds * reach), 1, 4);
  const auto edge = [&](Int band) { return ring.tiles * band / bands; };
  execution.team().parallel(bands, 1, [&](Int first_band, Int end_band) {
    const Int step = std::max<Int>(reach, 4);
    for (Int band = first_band; band < end_band; ++band) {
      for (Int front = edge(band); front < edge(band + 1); front += step) {
        const Int next = std::min(front + step, edge(band + 1));
        for (Int round = 0; round < rounds; ++round) {
          compute(round, std::max(front - round * reach, edge(band) + round * reach), next - round * reach);
        }
      }
    }
  });
  execution.team().parallel(bands, 1, [&](Int first_band, Int end_band) {
    for (Int band = first_band; band < end_band; ++band) {
      const Int end = edge(band + 1), next_start = end % ring.tiles;
      for (Int round = 1; round < rounds; ++round) {
        compute(round, end - round * reach, end);
        compute(round, next_start, next_start + round * reach);
      }
    }
  });
}

}  // namespace accel::cpu
