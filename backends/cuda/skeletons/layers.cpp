// A layer is all the cells that have one index on the first axis.
#include "cuda/skeletons/layers.hpp"

#include "cuda/skeletons/taps.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {
namespace {

Int cells_of_layer(const Box& box) { return Box({box.extent.begin() + 1, box.extent.end()}).count_outside(); }

/// Small layers lie side by side across the threads, so that a warp's accesses stay together.
Int layers_in_group(const Box& box) { return power_of_two_below(256 / cells_of_layer(box), 256); }

}  // namespace

Layers::Layers(const ir::Kernel& kernel, const ir::StencilKernel& stencil)
    : kernel_(&kernel), stencil_(&stencil), depth_(affordable_copies(kernel.graph, stencil.values, 16, 2048)) {
  const ir::Graph& graph = kernel.graph;
  for (const ir::Id id : ir::reachable(graph, stencil.values)) {
    if (graph[id].op != ir::Op::read) continue;
    const ir::Id position = graph[id].operands[1];
    const std::optional<ir::Ids> coordinates = coordinates_of(graph, stencil, position);
    if (!coordinates || std::ranges::find(positions_, position) != positions_.end()) continue;
    std::optional<Int> distance;
    for (std::size_t axis = coordinates->size(); axis-- > 0;) {
      distance = distance_around(graph, (*coordinates)[axis], stencil.indices[axis], stencil.extents[axis]);
      if (!distance) break;
    }
    if (!distance) continue;
    positions_.push_back(position);
    reach_ = std::max(reach_, *distance);
  }
}

bool Layers::suit(const Box& box, bool has_vectors, Int fewest_threads) const {
  const Int cells = Box(box.extent).count_outside();
  if (box.extent.size() == 1 || depth_ < 4 || positions_.empty() || cells / depth_ < fewest_threads) return false;
  const Int slab = layers_in_group(box) * depth_;
  if (box.extent[0] < 4 * slab) return false;

  // Layers load every tap for each cell, so the more there are, the more edge it takes to make up for that.
  const Int parts = positions_.size() > 12 ? 8 : has_vectors ? 12 : 32;
  // The first and the last slab locate each cell by itself.
  const Int slow_cells = reach_ > 0 ? 2 * slab * cells_of_layer(box) : 0;
  return box.count_outside() >= cells / parts + slow_cells / 4;
}

std::string Layers::source(std::string_view algorithms, int threads) const {
  Source source(*kernel_, algorithms);
  const Argument index{"index", stencil_->indices, "Index"};
  source.record("Index", stencil_->indices);
  source.record("Positions", positions_);
  source.record("Values", stencil_->values);
  source.function("Locate", "Positions", positions_, {index});
  source.function("Cell", "Values", stencil_->values, {index, {"positions", positions_, "Positions"}});
  source.outputs("Outputs", "Values", stencil_->values.size(), false);
  std::string extras = "i64 group";
  const std::string box = Box::declare(extras, stencil_->extents.size());
  source.entry("stencil", threads, 4, extras,
               cat(box, "stencil_layers<Locate, Cell, Index, Outputs, ", depth_, ", ", reach_,
                   ">(a, faults, box, group, block_index() * ", threads, " + thread_index());"));
  return std::move(source).text();
}

void Layers::launch(Launcher& launcher, Variant variant, const Box& box, int threads) const {
  const Int group = layers_in_group(box);
  std::vector words{static_cast<std::uint64_t>(group)};
  box.append_to(words);
  const Int wanted = divide_up(box.extent[0], group * depth_) * group * cells_of_layer(box);
  launcher.launch_words(launcher.function(variant, "stencil"), {divide_up(wanted, threads), threads}, words);
}

}  // namespace accel::cuda
