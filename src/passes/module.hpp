// A program on its way through the passes, and the means by which a pass copies it with changes.
#pragma once

#include <functional>
#include <unordered_map>

#include "ir/program.hpp"
#include "ir/vocabulary.hpp"
#include "passes/settings.hpp"

namespace accel::passes {

using namespace ir::vocabulary;

struct Module {
  Graph graph;
  std::vector<ir::Output> outputs;
  /// Set by `lift_checks`: a tuple that the host evaluates before anything else. From then on all array work has
  /// such a tuple as one more, last operand, and a `require` may have one as its condition.
  Id checks = no_id;
  std::vector<Precondition> preconditions{};  ///< Of the passes so far. Their conditions are no part of `roots`.
  /// For array work, the node of the traced program that it comes from.
  std::unordered_map<Id, Id> origins;

  [[nodiscard]] Ids roots() const;
};

class Rewriter : public Builder {
 public:
  explicit Rewriter(const Module& from) : Rewriter(from, std::make_unique<Module>()) {}

  /// The reachable nodes of the old module, operands first.
  [[nodiscard]] const Ids& order() const { return order_; }
  [[nodiscard]] Id mapped(Id old) const { return map_[old]; }
  /// The old node with its operands mapped.
  [[nodiscard]] Node translated(Id old) const;
  Id copy(Id old) { return make(translated(old)); }
  /// The same, but a rule may replace a node with a tuple of its results, and each `result` is then that member.
  Id copy_through_tuples(Id old);

  /// For host code that needs no array, and that `run` has yet to come to or never will.
  Id early_copy(Id old);

  /// For array work that a rule makes from another node than its own.
  void inherit_origin(Id work, Id old);

  /// Maps each old node, in order, to what `rule` gives.
  Module run(const std::function<Id(Id old)>& rule);

 private:
  Rewriter(const Module& from, std::unique_ptr<Module> to);

  Id copy_condition(Id old);

  const Module* from_;
  std::unique_ptr<Module> to_;
  Ids order_;
  Ids map_;
};

}  // namespace accel::passes
