// Follows the outermost index through the stencil, and gives its boundary rules the slab's rows as their extent.
#include "mpi/rules/slab_kernel.hpp"

#include "ir/slots.hpp"

namespace accel::mpi {
namespace {

/// How a stencil uses its outermost index.
struct RowUses {
  std::vector<bool>
      is_coordinate;          ///< By node: the index, moved by constants and boundary rules, or a position from it.
  std::vector<bool> is_grid;  ///< By input.
  Int radius = 0;
  bool wraps = false, has_edges = false;
};

bool note_read(const Graph& graph, const ir::StencilKernel& stencil, const ir::Read& read, RowUses& uses) {
  const ir::Input input(graph, read.array());
  const auto neighbour = analysis::neighbour_of({graph, stencil.indices}, read.index());
  if (!neighbour || input.size() == no_id) return false;
  uses.is_grid[input.position()] = true;
  uses.radius = std::max(uses.radius, neighbour->front().distance);
  return true;
}

/// For a node with a coordinate among its operands.
bool note_use(const Graph& graph, const ir::StencilKernel& stencil, Id id, RowUses& uses) {
  const Node& node = graph[id];
  if (node.op == Op::read) return note_read(graph, stencil, {graph, id}, uses);
  if (std::ranges::any_of(std::span(node.operands).subspan(1), [&](Id k) { return uses.is_coordinate[k]; }))
    return false;
  uses.is_coordinate[id] = node.op != Op::in_range;
  if (node.op == Op::ravel) return true;
  if (node.op == Op::add) return graph.constant(node.right()).has_value();
  if (node.op != Op::in_range && !ir::BoundaryRule::accepts(node.op)) return false;
  (node.op == Op::wrap_index ? uses.wraps : uses.has_edges) = true;
  if (node.op == Op::in_range) {
    constexpr Int farthest_test = 1 << 20;
    const Int offset = offset_from(graph, node.left(), stencil.indices[0]).value_or(farthest_test);
    if (offset <= -farthest_test || offset >= farthest_test) return false;
    uses.radius = std::max(uses.radius, std::abs(offset));
  }
  return node.right() == stencil.extents[0];
}

std::optional<RowUses> find_row_uses(const ir::Kernel& kernel, const ir::StencilKernel& stencil) {
  const Graph& graph = kernel.graph;
  RowUses uses{std::vector<bool>(graph.size()), std::vector<bool>(kernel.inputs.size())};
  uses.is_coordinate[stencil.indices[0]] = true;
  const auto is_coordinate = [&](Id id) { return uses.is_coordinate[id]; };
  Ids roots = stencil.values, others;
  append(roots, stencil.interior);
  for (const Id id : ir::reachable(graph, roots)) {
    // What the false edges spoil must do no harm.
    if (ir::has_trait(graph[id].op, ir::fails)) return std::nullopt;
    if (std::ranges::any_of(graph[id].operands, is_coordinate)) {
      if (!note_use(graph, stencil, id, uses)) return std::nullopt;
    } else if (graph[id].op == Op::read) {
      others.push_back(ir::Read(graph, id).array());
    }
  }
  const auto is_grid = [&](Id input) { return uses.is_grid[ir::Input(graph, input).position()]; };
  if ((uses.wraps && uses.has_edges) || std::ranges::any_of(roots, is_coordinate) ||
      std::ranges::any_of(others, is_grid))
    return std::nullopt;
  return uses;
}

}  // namespace

std::optional<SlabKernel> slab_kernel(const ir::Kernel& kernel) {
  const auto* stencil = std::get_if<ir::StencilKernel>(&kernel.skeleton);
  const std::optional<RowUses> uses = stencil != nullptr ? find_row_uses(kernel, *stencil) : std::nullopt;
  if (!uses) return std::nullopt;

  ir::Kernel slab = kernel;
  slab.graph = {};
  slab.is_cancellable = false;
  slab.scalars.push_back(Type::i64);
  const Id rows = slab.graph.add({Op::argument, Type::i64, false, kernel.scalars.size(), {}});
  Ids copies(kernel.graph.size(), no_id);
  Id size = rows;
  for (const Id extent : stencil->extents) {
    if (copies[extent] == no_id) copies[extent] = slab.graph.add(kernel.graph[extent]);
  }
  for (const Id extent : std::span(stencil->extents).subspan(1))
    size = slab.graph.add({Op::multiply, Type::i64, false, 0, {size, copies[extent]}});
  for (const Id id : ir::reachable(kernel.graph, slots_of(kernel.skeleton))) {
    if (copies[id] != no_id) continue;
    Node node = kernel.graph[id];
    const bool has_rule = node.op == Op::in_range || ir::BoundaryRule::accepts(node.op);
    const bool takes_rows = id == stencil->indices[0] || (has_rule && uses->is_coordinate[node.left()]);
    for (Id& operand : node.operands) operand = copies[operand];
    if (takes_rows) node.operands.back() = rows;
    if (node.op == Op::input && uses->is_grid[ir::Input(kernel.graph, id).position()]) node.operands = {size};
    copies[id] = slab.graph.add(std::move(node));
  }
  ir::for_each_slot(slab.skeleton, [&](const char* /*name*/, ir::Role /*role*/, Id& id) { id = copies[id]; });

  const Ids extents = std::get<ir::StencilKernel>(slab.skeleton).extents;
  std::get<ir::StencilKernel>(slab.skeleton).extents[0] = rows;
  return SlabKernel{std::make_shared<const ir::Kernel>(std::move(slab)), extents, uses->is_grid, uses->radius,
                    uses->wraps};
}

}  // namespace accel::mpi
