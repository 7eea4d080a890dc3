// Finds nested array work, and refuses the kinds that no backend can run.
#include "ir/nesting.hpp"

#include <accel/error.hpp>

#include <algorithm>
#include <string>

#include "ir/program.hpp"

namespace accel::ir {

Nesting::Nesting(const Graph& graph) : graph_(&graph), binds_loop_state_(graph.size()) {
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::loop) binds_loop_state_[graph.binder_of(graph[id].operands[1])] = true;
  }
}

bool Nesting::is_nested(Id id) const {
  const Ids& binders = graph_->free_binders(id);
  return std::any_of(binders.begin(), binders.end(),
                     [&](Id binder) { return binder >= binds_loop_state_.size() || !binds_loop_state_[binder]; });
}

void check_nesting(const Program& program, const Sites& sites) {
  const Graph& graph = program.graph;
  const Nesting nesting(graph);
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph.free_binders(id).size() > max_nesting) {
      throw ProgramError("functions and loops are nested more than " + std::to_string(max_nesting) + " deep");
    }
    if (!is_array_work(graph[id].op) || graph[id].op == Op::generate || !nesting.is_nested(id)) continue;
    Site site = sites.of_operation(id);
    if (site.operation == nullptr) site.operation = name_of(graph[id].op);
    site.message =
        "this array depends on an argument of an enclosing function of elements, where only element-wise operations, "
        "index operations and folds can be nested; apply it to the whole array instead, along an Axis or over "
        "segments, or use a scalar for_loop";
    raise(site, {});
  }
}

Site Sites::of_operation(Id id) const {
  const auto found = std::lower_bound(of_operations.begin(), of_operations.end(), id,
                                      [](const auto& entry, Id key) { return entry.first < key; });
  return found != of_operations.end() && found->first == id ? found->second : Site{};
}

}  // namespace accel::ir
