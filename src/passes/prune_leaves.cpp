// Liveness, leaf by leaf, through every node that has several results.
#include <algorithm>
#include <map>

#include "passes/passes.hpp"

namespace accel::passes {
namespace {

/// An operand that holds a value for each leaf: a tuple or a lambda, whose operands from `first` on are those values.
struct LeafList {
  std::size_t operand;
  std::size_t first;
  bool has_parameters = false;
};

std::vector<LeafList> leaf_lists(const Graph& graph, const Node& node) {
  std::vector<LeafList> lists;
  switch (node.op) {
    case Op::generate: lists = {{1, 1}}; break;
    case Op::reduce: lists = {{1, 1}, {2, 1, true}, {3, 0}}; break;
    case Op::iterate:
    case Op::loop: lists = {{0, 0}, {1, 2, true}}; break;
    case Op::scan: lists = {{3, 2}, {4, 1, true}}; break;
    case Op::permute: lists = {{1, 1}, {3, 3}, {4, 1, true}}; break;
    case Op::filter: lists = {{1, 2}}; break;
    case Op::reduce_segments: lists = {{3, 1}, {4, 1, true}}; break;
    case Op::branch: lists = {{1, 0}, {2, 0}}; break;
    default: break;
  }
  // No seed, or no combiner.
  std::erase_if(lists, [&](const LeafList& list) { return graph[node.operands[list.operand]].operands.empty(); });
  return lists;
}

class Pruner {
 public:
  explicit Pruner(const Module& module) : graph_(module.graph), out_(module), live_(graph_.size()) {
    for (const Id id : out_.order()) {
      const auto lists = leaf_lists(graph_, graph_[id]);
      if (lists.empty()) continue;
      leaves_[id].resize(list_node(id, lists[0]).operands.size() - lists[0].first);
      for (const LeafList& list : lists) {
        if (list.has_parameters) owners_.emplace(list_node(id, list).operands[0], id);
      }
    }
    pending_ = module.roots();
  }

  Module run() {
    while (!pending_.empty()) {
      const Id id = pending_.back();
      pending_.pop_back();
      if (!live_[id]) mark(id);
    }
    return out_.run([&](Id old) { return live_[old] ? rewrite(old) : no_id; });
  }

 private:
  [[nodiscard]] const Node& list_node(Id owner, const LeafList& list) const {
    return graph_[graph_[owner].operands[list.operand]];
  }

  /// The node whose leaves number a result or a parameter, if it is one of those that are pruned.
  [[nodiscard]] Id owner_of(const Node& node) const {
    if (node.op == Op::result && leaves_.contains(node.operands[0])) return node.operands[0];
    const auto owner = node.op == Op::parameter ? owners_.find(node.operands[0]) : owners_.end();
    return owner == owners_.end() ? no_id : owner->second;
  }

  [[nodiscard]] bool is_count(const Node& node, Id owner) const {
    return graph_[owner].op == Op::filter && node.imm == leaves_.at(owner).size();
  }

  void mark(Id id) {
    live_[id] = true;
    const Node& node = graph_[id];
    const auto lists = leaf_lists(graph_, node);
    for (std::size_t k = 0; k < node.operands.size(); ++k) {
      const auto list = std::find_if(lists.begin(), lists.end(), [&](const LeafList& l) { return l.operand == k; });
      if (list == lists.end()) {
        pending_.push_back(node.operands[k]);
        continue;
      }
      append(pending_, std::span(list_node(id, *list).operands).first(list->first));
      if (node.op == Op::loop || node.op == Op::branch) keep_checks(id, *list);
      if (!list->has_parameters) continue;
      // Owners that share a lambda must number its parameters alike, so they keep every leaf.
      if (owners_.count(list_node(id, *list).operands[0]) > 1) {
        for (std::size_t leaf = 0; leaf < leaves_.at(id).size(); ++leaf) mark_leaf(id, leaf);
      }
    }
    const Id owner = owner_of(node);
    if (owner == no_id || is_count(node, owner)) return;
    if (node.op == Op::result || owners_.count(node.operands[0]) == 1)
      mark_leaf(owner, node.imm % leaves_.at(owner).size());
  }

  /// An extent that nothing reads may still carry the only check of a reshape or a zip in a body or a side.
  void keep_checks(Id owner, const LeafList& list) {
    const Ids& values = list_node(owner, list).operands;
    for (std::size_t k = list.first; k < values.size(); ++k) {
      if (graph_[values[k]].op == Op::require) mark_leaf(owner, k - list.first);
    }
  }

  void mark_leaf(Id owner, std::size_t leaf) {
    std::vector<bool>& live = leaves_.at(owner);
    if (live[leaf]) return;
    live[leaf] = true;
    for (const LeafList& list : leaf_lists(graph_, graph_[owner])) {
      pending_.push_back(list_node(owner, list).operands[list.first + leaf]);
    }
  }

  Id rewrite(Id old) {
    Node node = out_.translated(old);
    for (const LeafList& list : leaf_lists(graph_, graph_[old])) {
      const Node all = out_.translated(graph_[old].operands[list.operand]);
      Node kept{all.op, all.type, false, 0, {}};
      for (std::size_t k = 0; k < all.operands.size(); ++k) {
        if (k < list.first || leaves_.at(old)[k - list.first]) kept.operands.push_back(all.operands[k]);
      }
      node.operands[list.operand] = out_.make(std::move(kept));
    }
    const Id owner = owner_of(graph_[old]);
    if (owner != no_id && (node.op == Op::result || owners_.count(graph_[old].operands[0]) == 1)) {
      // Scans' results and combiners' parameters go through the leaves twice; a filter's count follows them.
      const std::vector<bool>& live = leaves_.at(owner);
      const std::size_t slot = node.imm;
      node.imm = 0;
      for (std::size_t k = 0; k < slot; ++k) node.imm += live[k % live.size()] ? 1 : 0;
    }
    return out_.make(std::move(node));
  }

  const Graph& graph_;
  Rewriter out_;
  std::vector<bool> live_;
  std::unordered_map<Id, std::vector<bool>> leaves_;
  std::multimap<Id, Id> owners_;  ///< By binder.
  Ids pending_;
};

}  // namespace

Module prune_leaves(const Module& module, const Settings& /*settings*/) { return Pruner(module).run(); }

}  // namespace accel::passes
