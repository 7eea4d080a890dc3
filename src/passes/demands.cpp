// Follows code to the arrays that it reads.
#include "passes/demands.hpp"

#include <array>

#include "passes/costs.hpp"

namespace accel::passes {

Ids host_dependencies(const Graph& graph, std::span<const Id> values) {
  // A tuple here is a set of lifted checks, and those need no data.
  Ids found =
      ir::reachable(graph, values, [&](Id id) { return ir::is_scalar_code(graph, id) && graph[id].op != Op::tuple; });
  std::erase_if(found, [&](Id id) { return ir::is_scalar_code(graph, id); });
  return found;
}

void Demands::store(Id value, int stage) {
  for (const Id result : host_dependencies(graph_, std::array{value})) {
    const Id work = producer_of(graph_, result);
    if (work >= placing_) continue;
    Need& need = needs_[work];
    need.stored.insert(result);
    need.stage = std::max(need.stage, stage);
  }
}

void Demands::take_checks(Group& group, Id work) {
  const auto note = [&](Id check) {
    if (group.checks.empty() || group.checks.back() != check) group.checks.push_back(check);
  };
  const Node& node = graph_[work];
  if (!graph_[node.operands.back()].operands.empty()) note(node.operands.back());
  if (node.op != Op::generate) return;

  // A check that waits for data is still a part of the size.
  const auto [entry, added] = waiting_checks_.try_emplace(node.operands[0]);
  if (added) {
    entry->second = ir::reachable(graph_, std::array{node.operands[0]}, [&](Id id) {
      return ir::is_scalar_code(graph_, id) && graph_[id].op != Op::require;
    });
    std::erase_if(entry->second, [&](Id id) { return graph_[id].op != Op::require; });
  }
  for (const Id check : entry->second) {
    note(check);
    store(check, group.stage + 1);
  }
}

void Demands::trace(Group& group, std::span<const Id> roots, Context context, Id index) {
  std::vector<std::pair<Id, Context>> pending;
  for (const Id root : roots) pending.emplace_back(root, context);
  while (!pending.empty()) {
    const auto [id, at] = pending.back();
    pending.pop_back();
    const Node& node = graph_[id];
    if (node.operands.empty() || ir::is_variable(node)) continue;
    const std::uint64_t flags = (at.inner ? 1U : 0U) | (at.in_loop ? 2U : 0U) | (at.guarded ? 4U : 0U);
    if (!group.traced.insert((std::uint64_t{id} << 3U) | flags).second) continue;

    const Ids& operands = node.operands;
    if (!ir::is_scalar_code(graph_, id) || (node.op == Op::require && !nesting_.is_nested(id))) {
      store(id, group.stage + 1);
    } else if (node.op == Op::read) {
      const Id work = producer_of(graph_, operands[0]);
      // An inlined producer brings back the index that it is read at, whose own reads have been seen to.
      if (work != no_id && work >= placing_) continue;
      ++group.reads;
      if (work != no_id) {
        needs_[work].demands.push_back({id, &group, at, operands[1] == index});
      }
      pending.emplace_back(operands[1], at);
    } else if (node.op == Op::select) {
      // Where a bounds check fails the run does too, so it does not matter what else is evaluated.
      const bool guards = at.guarded || (graph_[operands[2]].op != Op::fault && operands[1] != operands[2]);
      pending.emplace_back(operands[0], at);
      pending.emplace_back(operands[1], Context{at.inner, at.in_loop, guards});
      pending.emplace_back(operands[2], Context{at.inner, at.in_loop, guards});
    } else if (node.op == Op::iterate) {
      pending.emplace_back(operands[0], at);
      pending.emplace_back(operands[1], Context{at.inner, true, at.guarded});
    } else if (node.op == Op::reduce) {
      pending.emplace_back(operands[1], Context{true, false, false});
      pending.emplace_back(operands[2], Context{true, true, false});
      pending.emplace_back(operands[3], Context{true, true, false});
    } else {
      for (const Id operand : operands) pending.emplace_back(operand, at);
    }
  }
}

std::pair<Id, Need> Demands::take_latest() {
  auto entry = needs_.extract(needs_.begin());
  placing_ = entry.key();
  return {entry.key(), std::move(entry.mapped())};
}

}  // namespace accel::passes
