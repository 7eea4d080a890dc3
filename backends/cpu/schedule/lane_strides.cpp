// A loop's variables are first taken to be uniform, and the code is gone over until nothing changes.
#include "cpu/schedule/lane_strides.hpp"

#include <algorithm>

#include "codegen/schedule.hpp"

namespace accel::cpu {

using ir::Id;
using ir::Op;

LaneStrides::LaneStrides(const ir::Graph& graph, const ir::Ids& roots, Id lane, const Tuning& tuning,
                         const codegen::Names& columns, Stride step)
    : graph_(&graph), shortest_run_(tuning.loops.shortest_run), roots_(roots) {
  nodes_ = ir::reachable(graph, roots, [&](Id id) { return !columns.contains(id) && !is_variable(graph[id]); });
  std::ranges::copy_if(nodes_, std::back_inserter(loops_), [&](Id id) { return graph[id].op == Op::iterate; });
  for (const Id id : loops_) loop_of_binder_.emplace(ir::Loop(graph, id).binder(), id);
  for (const Id id : nodes_) {
    const ir::Node& node = graph[id];
    const bool harms =
        ir::has_trait(node.op, ir::fails) || (node.op == Op::read && !codegen::is_safe_read(graph, node));
    harmless_[id] = is_variable(node)
                        ? !loop_of_binder_.contains(ir::Variable(graph, node).binder())
                        : !harms && std::ranges::all_of(node.operands, [&](Id k) { return harmless_[k]; });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const Id id : nodes_) {
      const Stride stride = id == lane ? step : columns.contains(id) ? Stride::varying : derive(graph[id]);
      changed |= stride != of(id) && !loop_of_binder_.empty();
      strides_[id] = stride;
    }
  }
  std::ranges::copy_if(nodes_, std::back_inserter(splits_), [&](Id id) { return is_split(graph[id]); });
}

Stride LaneStrides::of(Id id) const {
  const auto found = strides_.find(id);
  return found == strides_.end() ? Stride::uniform : found->second;
}

bool LaneStrides::is_uniform(Id loop, std::size_t slot) const {
  const ir::Loop view(*graph_, loop);
  return is_uniform(view.first()[slot]) && is_uniform(view.test()) && is_uniform(view.next()[slot]);
}

std::optional<Split> as_split(const ir::Graph& graph, const ir::Node& node) {
  if (ir::Unravel::accepts(node.op))
    return Split{ir::Unravel(graph, node).position(), ir::Unravel(graph, node).width()};
  if (!ir::BoundaryRule::accepts(node.op)) return std::nullopt;
  return Split{ir::BoundaryRule(graph, node).index(), ir::BoundaryRule(graph, node).extent()};
}

bool LaneStrides::is_split(const ir::Node& node) const {
  const auto split = as_split(*graph_, node);
  return split && of(split->index) == Stride::rising && is_uniform(split->extent) && harmless_.at(split->index) &&
         harmless_.at(split->extent) && graph_->integer(split->extent).value_or(shortest_run_) >= shortest_run_;
}

Stride LaneStrides::derive(const ir::Node& node) const {
  const auto uniform_if = [](bool holds) { return holds ? Stride::uniform : Stride::varying; };
  if (is_variable(node)) {
    const ir::Variable variable(*graph_, node);
    const auto loop = loop_of_binder_.find(variable.binder());
    return uniform_if(loop == loop_of_binder_.end() || is_uniform(loop->second, variable.slot()));
  }
  if (node.op == Op::result) {
    const ir::Result result(*graph_, node);
    return uniform_if(is_uniform(result.owner(), result.slot()));
  }
  if (is_split(node)) return analysis::stride_within_row(node.op, Stride::rising);
  return analysis::stride_from_operands(*graph_, node, [&](Id id) { return of(id); });
}

bool LaneStrides::takes_every_second(Id index) const {
  const ir::Node& node = (*graph_)[index];
  if (node.op == Op::multiply) return of(node.left()) == Stride::rising && graph_->integer(node.right()) == 2;
  if (node.op == Op::add)
    return is_uniform(node.right()) ? takes_every_second(node.left())
                                    : is_uniform(node.left()) && takes_every_second(node.right());
  const auto ravel = ir::match<ir::Ravel>(*graph_, index);
  return ravel && is_uniform(ravel->row()) && is_uniform(ravel->width()) && takes_every_second(ravel->column());
}

ir::Ids LaneStrides::gathers() const {
  ir::Ids reads;
  std::ranges::copy_if(nodes_, std::back_inserter(reads), [&](Id id) {
    return (*graph_)[id].op == Op::read && of(ir::Read(*graph_, id).index()) == Stride::varying;
  });
  const auto skips = [&](Id read) { return takes_every_second(ir::Read(*graph_, read).index()); };
  if (std::ranges::none_of(reads, skips)) return reads;
  // Under a guard, LLVM gathers them after all.
  const ir::Ids unguarded = codegen::unconditional_reads(*graph_, roots_);
  std::erase_if(reads, [&](Id read) { return skips(read) && std::ranges::binary_search(unguarded, read); });
  return reads;
}

}  // namespace accel::cpu
