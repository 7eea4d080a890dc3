// Scopes and laziness, each in one sweep over the nodes.
#include "interpreter/analysis.hpp"

#include <algorithm>

namespace accel::interpreter {
namespace {

using ir::Id;
using ir::Op;

void find_scopes(const ir::Graph& graph, const ir::Ids& nodes, std::vector<Facts>& facts) {
  const Id top = graph.size();
  std::vector<bool> binds_arrays(graph.size());
  for (const Id id : nodes) {
    if (graph[id].op == Op::lambda) facts[graph.binder_of(id)].lambda = id;
    if (graph[id].op == Op::loop) binds_arrays[graph.binder_of(graph[id].operands[1])] = true;
  }
  for (const Id id : nodes) {
    Facts& node = facts[id];
    node.needed = true;
    node.scope = node.home = top;
    // A lambda comes before those that enclose it.
    for (const Id binder : graph.free_binders(id)) {
      if (facts[binder].lambda < facts[node.scope].lambda) node.scope = binder;
      if (binds_arrays[binder] && facts[binder].lambda < facts[node.home].lambda) node.home = binder;
    }
  }
}

/// Decides from the users down which results of `generate` are lazy: those inside scalar code, and those that are only
/// ever read element for element under a guard. Either way no element is evaluated twice for one element of a reader.
class Laziness {
 public:
  Laziness(const ir::Graph& graph, std::vector<Facts>& facts)
      : graph_(&graph), facts_(&facts), certain_(graph.size()) {}

  void demand(Id id) { certain_[id] = true; }

  /// Its users have all been visited.
  void visit(Id id) {
    const ir::Node& node = (*graph_)[id];
    switch (node.op) {
      case Op::select: pass_on(id, node.operands[0]); break;
      case Op::read:
        pass_on(id, node.operands[1]);
        if (certain_[id] || !is_element_wise(node)) demand(node.operands[0]);
        break;
      case Op::result:
        if ((*graph_)[node.operands[0]].op == Op::generate) {
          visit_leaf(id);
        } else {
          pass_on(id, node.operands[0]);
        }
        break;
      case Op::generate: demand(node.operands[0]); break;
      default:
        // No select guards array work or a shape check.
        if (ir::is_array_work(node.op) || node.op == Op::require) demand(id);
        for (const Id operand : node.operands) pass_on(id, operand);
    }
  }

 private:
  void pass_on(Id user, Id operand) {
    if (certain_[user]) demand(operand);
  }

  [[nodiscard]] bool is_element_wise(const ir::Node& read) const {
    const ir::Node& index = (*graph_)[read.operands[1]];
    if (index.op == Op::index) return (*facts_)[(*facts_)[index.operands[0]].lambda].is_outside_scalar_code();
    const Id size = ir::array_size(*graph_, read.operands[0]);
    return size != ir::no_id && graph_->integer(size) == 1;
  }

  void visit_leaf(Id id) {
    const Id generate = (*graph_)[id].operands[0];
    const std::size_t leaf = (*graph_)[id].imm;
    Facts& producer = (*facts_)[generate];
    if (!producer.is_outside_scalar_code() || (!certain_[id] && (*graph_)[generate].imm == 0)) {
      (*facts_)[id].lazy = producer.has_lazy_leaf = true;
      return;
    }
    if (std::ranges::count(producer.stored_leaves, leaf) == 0) producer.stored_leaves.push_back(leaf);
    demand(graph_->results_of((*graph_)[generate].operands[1])[leaf]);
  }

  const ir::Graph* graph_;
  std::vector<Facts>* facts_;
  std::vector<bool> certain_;  ///< Evaluated whatever the selects choose; of an array, needed whole.
};

void find_loops(const ir::Graph& graph, const ir::Ids& nodes, std::vector<Facts>& facts) {
  for (const Id id : nodes) {
    const ir::Node& node = graph[id];
    if (node.op == Op::index || (node.is_array && !facts[id].lazy)) continue;
    facts[id].may_loop = node.op == Op::iterate || node.op == Op::reduce ||
                         std::ranges::any_of(node.operands, [&](Id operand) { return facts[operand].may_loop; });
  }
}

}  // namespace

std::vector<Facts> analyse(const ir::Program& program) {
  const ir::Graph& graph = program.graph;
  const ir::Ids roots = program.roots();
  const ir::Ids nodes = ir::reachable(graph, roots);
  std::vector<Facts> facts(graph.size() + 1);
  find_scopes(graph, nodes, facts);

  Laziness laziness(graph, facts);
  for (const Id root : roots) laziness.demand(root);
  std::for_each(nodes.rbegin(), nodes.rend(), [&](Id id) { laziness.visit(id); });

  find_loops(graph, nodes, facts);
  return facts;
}

}  // namespace accel::interpreter
