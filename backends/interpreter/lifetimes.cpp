// Counts the holders of each node.
#include "interpreter/lifetimes.hpp"

#include <utility>

namespace accel::interpreter {

using ir::Id;

Lifetimes::Lifetimes(const ir::Program& program, const std::vector<Facts>& facts) : lives_(facts.size()) {
  const ir::Graph& graph = program.graph;
  for (const Id root : program.roots()) ++lives_[root].holders;
  for (Id id = 0; id < graph.size(); ++id) {
    if (!facts[id].needed || graph[id].op == ir::Op::binder) continue;
    lives_[facts[id].home].body.push_back(id);
    for (const Id operand : graph[id].operands) {
      if (graph[operand].op == ir::Op::binder) continue;
      ++lives_[operand].holders;
      const Id home = facts[operand].home;
      // What a round gives to its loop is held until the next round starts.
      if (facts[home].lambda == id) continue;
      Id holder = id;
      while (facts[holder].home != home) holder = facts[facts[holder].home].lambda;
      lives_[holder].holds.push_back(operand);
    }
  }
  renew(graph.size());
}

std::span<const Id> Lifetimes::release_operands(Id id) {
  dead_.clear();
  let_go(id);
  // The list grows while it is walked.
  std::size_t next = 0;
  while (next < dead_.size()) let_go(dead_[next++]);
  return dead_;
}

void Lifetimes::let_go(Id id) {
  if (std::exchange(lives_[id].released, true)) return;
  for (const Id operand : lives_[id].holds) {
    if (--lives_[operand].holders_left == 0) dead_.push_back(operand);
  }
}

std::span<const Id> Lifetimes::renew(Id binder) {
  for (const Id id : lives_[binder].body) {
    lives_[id].holders_left = lives_[id].holders;
    lives_[id].released = false;
  }
  return lives_[binder].body;
}

}  // namespace accel::interpreter
