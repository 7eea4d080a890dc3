// Copies a module node by node.
#include "passes/module.hpp"

namespace accel::passes {

Ids Module::roots() const {
  Ids roots;
  if (checks != no_id) roots.push_back(checks);
  for (const ir::Output& output : outputs) {
    append(roots, output.leaves);
    append(roots, output.extents);
    roots.push_back(output.size);
  }
  return roots;
}

Rewriter::Rewriter(const Module& from, std::unique_ptr<Module> to)
    : Builder(to->graph),
      from_(&from),
      to_(std::move(to)),
      order_(ir::reachable(from.graph, from.roots())),
      map_(from.graph.size(), no_id) {}

Node Rewriter::translated(Id old) const {
  Node node = from_->graph[old];
  for (Id& operand : node.operands) operand = map_[operand];
  return node;
}

Id Rewriter::copy_through_tuples(Id old) {
  const auto result = ir::match<ir::Result>(from_->graph, old);
  if (!result || graph()[mapped(result->owner())].op != Op::tuple) return copy(old);
  return graph()[mapped(result->owner())].operands[result->slot()];
}

Id Rewriter::early_copy(Id old) {
  std::unordered_map<Id, Id> copies;
  const auto is_new = [&](Id id) { return map_[id] == no_id; };
  for (const Id id : ir::reachable(from_->graph, Ids{old}, is_new)) {
    Node node = from_->graph[id];
    for (Id& operand : is_new(id) ? std::span(node.operands) : std::span<Id>()) operand = copies.at(operand);
    copies.emplace(id, is_new(id) ? make(std::move(node)) : map_[id]);
  }
  return copies.at(old);
}

void Rewriter::inherit_origin(Id work, Id old) {
  if (const auto origin = from_->origins.find(old); origin != from_->origins.end())
    to_->origins.emplace(work, origin->second);
}

/// No rule sees it, as it must mean the same in a run that the module does not suit.
Id Rewriter::copy_condition(Id old) {
  std::unordered_map<Id, Id> copies;
  for (const Id id : ir::reachable(from_->graph, Ids{old})) {
    Node node = from_->graph[id];
    for (Id& operand : node.operands) operand = copies.at(operand);
    copies.emplace(id, make(std::move(node)));
  }
  return copies.at(old);
}

Module Rewriter::run(const std::function<Id(Id)>& rule) {
  for (const Id old : order_) {
    const Id first_new = graph().size();
    map_[old] = rule(old);
    const auto origin = from_->origins.find(old);
    if (origin == from_->origins.end()) continue;
    for (Id id = first_new; id < graph().size(); ++id) {
      if (ir::is_array_work(graph()[id].op)) to_->origins.emplace(id, origin->second);
    }
  }
  to_->outputs = from_->outputs;
  for (ir::Output& output : to_->outputs) {
    for (Id& id : output.leaves) id = map_[id];
    for (Id& id : output.extents) id = map_[id];
    output.size = map_[output.size];
  }
  to_->preconditions = from_->preconditions;
  for (Precondition& each : to_->preconditions) each.condition = copy_condition(each.condition);
  if (from_->checks != no_id) to_->checks = map_[from_->checks];
  return std::move(*to_);
}

}  // namespace accel::passes
