// The first pass: from the traced program to a value-numbered module.
#include <algorithm>
#include <map>

#include "passes/passes.hpp"

namespace accel::passes {

Module specialise(const ir::Program& program, const Settings& settings) {
  Module traced{program.graph, program.outputs, no_id, {}};
  const Graph& graph = traced.graph;
  for (Id id = 0; id < graph.size(); ++id) {
    if (ir::is_array_work(graph[id].op)) traced.origins.emplace(id, id);
  }

  Rewriter out(traced);
  // Each fault has a site of its own, which would keep a checked value that is written twice from being shared.
  std::map<std::pair<Id, Id>, Id> checked_values;
  return out.run([&](Id old) {
    if (std::binary_search(settings.true_conditions.begin(), settings.true_conditions.end(), old))
      return out.boolean(true);
    Node node = out.translated(old);
    if (node.op == Op::literal || node.op == Op::argument) {
      if (const auto& value = settings.baked[node.imm]) return out.constant(node.type, *value);
      node.op = Op::argument;
    }
    if (node.op == Op::equal && out[node.operands[0]].op == Op::argument &&
        out.graph().integer(node.operands[1]) == 1 &&
        std::binary_search(settings.never_one.begin(), settings.never_one.end(), out[node.operands[0]].imm)) {
      return out.boolean(false);
    }
    if (node.op != Op::select || out[node.operands[2]].op != Op::fault) return out.make(std::move(node));

    if (!settings.bounds_checks && program.fault_kinds[out[node.operands[2]].imm] == ir::ErrorKind::index) {
      return node.operands[1];
    }
    const auto [entry, added] = checked_values.try_emplace({node.operands[0], node.operands[1]}, no_id);
    if (added) entry->second = out.make(std::move(node));
    return entry->second;
  });
}

}  // namespace accel::passes
