// The tests are decided from the results downwards, which makes a tree whose leaves are the versions.
#include "cpu/skeletons/versions.hpp"

#include <algorithm>
#include <set>

#include "analysis/cost.hpp"
#include "cpu/skeletons/text.hpp"

namespace accel::cpu {
namespace {

using ir::Id;
using ir::Op;

/// Whether the node may be computed ahead of the loop, for a lane of it that gets to the scope.
bool is_sure(const ir::Graph& graph, const codegen::Schedule& plan, Id node,
             codegen::ScopeId scope = codegen::root_scope) {
  return std::ranges::all_of(ir::reachable(graph, ir::Ids{node}, [&](Id id) { return plan.nodes[id].harmful; }),
                             [&](Id id) {
                               if (!plan.nodes[id].harmful) return true;
                               const codegen::ScopeId own = plan.nodes[id].scope;
                               return graph[id].op == Op::read ? plan.scopes.common_ancestor(own, scope) == own
                                                               : !ir::has_trait(graph[id].op, ir::fails);
                             });
}

/// Whether all lanes need the node or none does, and both it and that can be found ahead of the loop.
bool is_needed_alike(const ir::Graph& graph, const codegen::Schedule& plan, const LaneStrides& strides, Id node) {
  for (codegen::ScopeId id = plan.nodes[node].scope; id != codegen::root_scope; id = plan.scopes[id].parent) {
    const codegen::Scope& scope = plan.scopes[id];
    if (scope.kind != codegen::Scope::Kind::guard || !strides.is_uniform(scope.node) ||
        !is_sure(graph, plan, scope.node, scope.parent))
      return false;
  }
  return is_sure(graph, plan, node, plan.nodes[node].scope);
}

/// The node's users may run where it is 0, which is within every range that a read is proved safe by.
Id under_its_guards(ir::Builder& builder, const codegen::Schedule& plan, Id node) {
  const Id zero = builder.zero(builder[node].type);
  for (codegen::ScopeId id = plan.nodes[node].scope; id != codegen::root_scope; id = plan.scopes[id].parent) {
    const codegen::Scope& scope = plan.scopes[id];
    node = builder.select(scope.node, scope.polarity ? node : zero, scope.polarity ? zero : node);
  }
  return node;
}

class VersionFinder {
 public:
  VersionFinder(ir::Builder& builder, const ir::Ids& values, const LaneLoop& loop, const Tuning& tuning)
      : builder_(builder), graph_(builder.graph()), loop_(loop), tuning_(tuning) {
    const LaneStrides strides(graph_, values, loop.lane, tuning, loop.columns);
    const codegen::Schedule plan = codegen::schedule(graph_, values, loop.columns);
    for (const Id id : strides.nodes()) {
      const ir::Node& node = graph_[id];
      if ((!ir::is_comparison(node.op) && node.op != Op::in_range) || graph_[node.left()].type != ir::Type::i64)
        continue;
      const Stride left = strides.of(node.left()), right = strides.of(node.right());
      const bool is_threshold = (is_unit(left) && right == Stride::uniform) ||
                                (left == Stride::uniform && is_unit(right) && node.op != Op::in_range);
      if (is_threshold && is_sure(graph_, plan, id)) tests_.insert(id);
    }
  }

  std::vector<Version> find(const ir::Ids& values) && {
    if (tests_.empty() || !descend({{}, values}) || (versions_.size() == 1 && versions_[0].outcomes.empty())) return {};
    return std::move(versions_);
  }

 private:
  struct Choice {
    Id test = ir::no_id;
    std::optional<bool> outcome;  ///< If only that one is worth a loop.
  };

  bool descend(const Version& version) {
    constexpr std::size_t most_tests = 12;
    const Choice choice = next_choice(version.values);
    if (choice.test == ir::no_id) {
      versions_.push_back(version);
      return versions_.size() <= tuning_.loops.most_versions;
    }
    return version.outcomes.size() < most_tests &&
           std::ranges::all_of(
               std::array{true, false},
               [&](bool outcome) {
                 if (choice.outcome == !outcome) return true;
                 ir::Substitution decided{{choice.test, builder_.boolean(outcome)}};
                 for (const auto& [column, name] : loop_.columns) decided[column] = column;
                 Version below{version.outcomes, ir::substitute(builder_, version.values, std::move(decided))};
                 below.outcomes.emplace_back(choice.test, outcome);
                 return descend(below);
               });
  }

  [[nodiscard]] Choice next_choice(const ir::Ids& values) const {
    const codegen::Schedule plan = codegen::schedule(graph_, values, loop_.columns);
    const auto is_computed = [&](Id id) { return !plan.nodes[id].given; };
    const auto is_costly = [&](Id side, codegen::ScopeId outer) {
      return std::ranges::any_of(ir::reachable(graph_, ir::Ids{side}, is_computed), [&](Id id) {
        return is_computed(id) && plan.nodes[id].scope != outer &&
               (analysis::is_harmful(graph_, graph_[id]) || analysis::is_expensive(graph_, graph_[id]));
      });
    };
    const ir::Ids code = ir::reachable(graph_, values, is_computed);
    for (auto id = code.rbegin(); id != code.rend(); ++id) {
      const auto select = is_computed(*id) ? ir::match<ir::Select>(graph_, *id) : std::nullopt;
      if (!select) continue;
      const auto is_logic = [&](Id k) { return is_computed(k) && graph_[k].type == ir::Type::boolean; };
      const ir::Ids parts = ir::reachable(graph_, ir::Ids{select->condition()}, is_logic);
      const auto test = std::ranges::find_if(parts, [&](Id k) { return tests_.contains(k); });
      const codegen::ScopeId scope = plan.nodes[*id].scope;
      if (test == parts.end() || !(is_costly(select->if_true(), scope) || is_costly(select->if_false(), scope)))
        continue;
      return {*test, usual_outcome(graph_[*test], select->is_check())};
    }
    return {};
  }

  [[nodiscard]] std::optional<bool> usual_outcome(const ir::Node& test, bool is_check) const {
    if (test.op == Op::equal || test.op == Op::not_equal) return test.op == Op::not_equal;
    if (test.op != Op::in_range) return std::nullopt;
    if (is_check) return true;
    const bool is_narrow =
        graph_.integer(test.right()).value_or(tuning_.loops.shortest_run) < tuning_.loops.shortest_run;
    return is_narrow ? std::optional(false) : std::nullopt;
  }

  ir::Builder& builder_;
  const ir::Graph& graph_;
  const LaneLoop& loop_;
  const Tuning& tuning_;
  std::set<Id> tests_;
  std::vector<Version> versions_;
};

}  // namespace

std::vector<Version> find_versions(ir::Builder& builder, const ir::Ids& values, const LaneLoop& loop,
                                   const Tuning& tuning) {
  return VersionFinder(builder, values, loop, tuning).find(values);
}

std::string test_name(Id test) { return cat("test", test); }

std::string cut_at_tests(const ir::Kernel& kernel, const std::vector<Version>& versions, const LaneStrides& strides,
                         const codegen::Names& names) {
  std::set<Id> tests;
  for (const Version& version : versions) {
    for (const auto& [test, outcome] : version.outcomes) tests.insert(test);
  }
  std::string declarations, cuts;
  ir::Ids roots;
  for (const Id test : tests) roots.insert(roots.end(), {test, kernel.graph[test].left(), kernel.graph[test].right()});
  const codegen::Code code = codegen::emit(kernel, roots, names, "t");
  for (std::size_t k = 0; k < roots.size(); k += 3) {
    const Op op = kernel.graph[roots[k]].op;
    const bool left_moves = is_unit(strides.of(roots[k + 1]));
    const std::size_t moving = left_moves ? k + 1 : k + 2;
    const std::string limit = cat("u64(", code.values[left_moves ? k + 2 : k + 1], ")");
    // The least value on the upper side of each place where the outcome may change.
    std::array<std::string, 2> edges{limit, op == Op::in_range ? "0" : limit + " + 1"};
    if (op == Op::less || op == Op::less_equal) edges = {edges[(op == Op::less) == left_moves ? 0 : 1], "u64(1) << 63"};
    declarations += cat("bool ", test_name(roots[k]), ";\n");
    cuts += cat("  ", test_name(roots[k]), " = ", code.values[k], ";\n");
    for (const std::string& edge : edges) {
      cuts += cat("  end = begin + steps_to<", strides.of(roots[moving]) == Stride::rising ? "true" : "false", ">(",
                  code.values[moving], ", ", edge, ", end - begin);\n");
    }
  }
  return cat(declarations, "{\n  const i64 i = begin;\n", code.statements, cuts, "}\n");
}

UniformReads uniform_reads(ir::Builder& builder, const ir::Ids& values, const LaneStrides& strides,
                           const codegen::Names& names) {
  const ir::Graph& graph = builder.graph();
  const auto is_uniform_read = [&](Id id) { return graph[id].op == Op::read && strides.is_uniform(id); };
  if (std::ranges::none_of(strides.nodes(), is_uniform_read)) return {};
  const codegen::Schedule plan = codegen::schedule(graph, values, names);
  UniformReads found;
  ir::reachable(graph, values, [&](Id id) {
    if (plan.nodes[id].given) return false;
    if (!strides.is_uniform(id) || !is_needed_alike(graph, plan, strides, id)) return true;
    if (std::ranges::any_of(ir::reachable(graph, ir::Ids{id}), is_uniform_read)) found.nodes.push_back(id);
    return false;
  });
  for (const Id id : found.nodes) found.guarded.push_back(under_its_guards(builder, plan, id));
  return found;
}

}  // namespace accel::cpu
