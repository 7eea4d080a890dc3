// Flattens nested parallelism: a fold inside a function of elements becomes a fold over an axis wherever it can.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "ir/nesting.hpp"
#include "passes/guarded_work.hpp"
#include "passes/passes.hpp"

namespace accel::passes {
namespace {

class Unnester {
 public:
  explicit Unnester(const Module& module)
      : graph_(module.graph), nesting_(module.graph), out_(module), guarded_(find_guarded_work(module, out_.order())) {}

  Module run() {
    return out_.run([&](Id old) { return rewrite(old); });
  }

 private:
  Id rewrite(Id old) {
    const Node& before = graph_[old];
    Node node = out_.translated(old);
    if (before.op == Op::read && graph_[before.operands[0]].op == Op::result) {
      const Id source = graph_[before.operands[0]].operands[0];
      if (graph_[source].op == Op::generate && (is_nested(source) || is_host_scalar(source))) {
        return elements(out_.mapped(source), node.operands[1])[graph_[before.operands[0]].imm];
      }
    }
    if (before.op == Op::reduce && before.imm != written_varying && !nesting_.is_nested(before.operands[0]) &&
        !nesting_.is_nested(before.operands[2])) {
      node.imm = uniform;
    }
    if (ir::is_array_work(before.op) && !is_nested(old) && !needs_its_guard(old, node)) {
      for (const auto& [size, lambda] : index_lambdas(before.op)) {
        node.operands[lambda] = spread_folds(node, node.operands[size], node.operands[lambda]);
      }
    }
    return out_.make(std::move(node));
  }

  [[nodiscard]] bool is_nested(Id work) const {
    return nesting_.is_nested(work) || (graph_[work].op == Op::generate && graph_[work].imm == written_nested);
  }

  static bool has_any(const Graph& graph, Id lambda, Op first, Op second) {
    const Ids code = ir::reachable(graph, std::array{lambda},
                                   [&](Id id) { return ir::is_scalar_code(graph, id) && !ir::is_variable(graph[id]); });
    return std::any_of(code.begin(), code.end(),
                       [&](Id id) { return graph[id].op == first || graph[id].op == second; });
  }

  /// A guarded map that can fail has to stay element-wise, so its nested folds are not spread. A fold over an axis,
  /// whose `reduce` is its own, is not element-wise and has no guard.
  [[nodiscard]] bool needs_its_guard(Id old, const Node& translated) const {
    return guarded_[old] && !has_any(graph_, graph_[old].operands[1], Op::reduce, Op::reduce) &&
           has_any(out_.graph(), translated.operands[1], Op::fault, Op::iterate);
  }

  /// The operands that hold a size and a function of an index below it.
  static std::vector<std::pair<std::size_t, std::size_t>> index_lambdas(Op op) {
    switch (op) {
      case Op::generate:
      case Op::filter: return {{0, 1}};
      case Op::scan:
      case Op::reduce_segments: return {{0, 3}};
      case Op::permute: return {{0, 1}, {2, 3}};
      default: return {};
    }
  }

  /// One element that needs no data. Inlined, it can be an extent or a condition without a trip to the device.
  bool is_host_scalar(Id old) {
    const Node& generate = out_[out_.mapped(old)];
    if (generate.imm != 0 || out_.graph().integer(generate.operands[0]) != 1) return false;
    int budget = 32;
    bool plain = true;
    ir::reachable(out_.graph(), out_.graph().results_of(generate.operands[1]), [&](Id id) {
      const Op op = out_[id].op;
      plain = plain && --budget > 0 && op <= Op::select && op != Op::result;
      return plain;
    });
    return plain;
  }

  const Ids& elements(Id generate, Id index) {
    const auto [entry, added] = elements_.try_emplace({generate, index});
    if (added) entry->second = ir::apply(out_, out_[generate].operands[1], std::array{index});
    return entry->second;
  }

  /// The folds of one extent for all that surely run, and use no variable of a loop around them. Inner ones first.
  Ids spreadable_folds(std::span<const Id> values) {
    const Graph& graph = out_.graph();
    std::set<Id> seen;
    std::set<Id> loop_binders;
    Ids folds;
    for (Ids pending = to_ids(values); !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      const Node& node = graph[id];
      if (!ir::is_scalar_code(graph, id) || ir::is_variable(node) || !seen.insert(id).second) continue;
      if (node.op == Op::select && node.operands[1] != node.operands[2]) {
        pending.push_back(node.operands[0]);
      } else if (node.op == Op::iterate) {
        pending.push_back(node.operands[0]);
      } else if (node.op == Op::reduce) {
        loop_binders.insert(graph.binder_of(node.operands[1]));
        const Ids& free = graph.free_binders(id);
        if (node.imm == uniform &&
            std::none_of(free.begin(), free.end(), [&](Id b) { return loop_binders.contains(b); })) {
          folds.push_back(id);
        }
        append(pending, std::array{node.operands[0], node.operands[3]});
        // An element of a fold whose extent varies may be valid only because that extent is not 0.
        if (node.imm == uniform) pending.push_back(node.operands[1]);
      } else {
        append(pending, node.operands);
      }
    }
    std::sort(folds.begin(), folds.end());
    return folds;
  }

  /// The part of `index` that a fold depends on, and its extent: all of it, or one axis, or nothing.
  std::pair<Id, Id> domain_of(Id fold, Id index, Id size) {
    const Graph& graph = out_.graph();
    std::set<Id> parts;
    ir::reachable(graph, std::array{fold}, [&](Id id) {
      const Node& node = graph[id];
      const bool is_axis = (node.op == Op::row_of || node.op == Op::column_of) && node.operands[0] == index &&
                           out_.cofactor(size, node.operands[1]) != no_id;
      if (id == index || is_axis) parts.insert(id);
      return !is_axis && ir::is_scalar_code(graph, id);
    });
    if (parts.size() != 1 || *parts.begin() == index) return {index, size};
    const Node& axis = graph[*parts.begin()];
    return {*parts.begin(), axis.op == Op::row_of ? out_.cofactor(size, axis.operands[1]) : axis.operands[1]};
  }

  /// Gives each spreadable fold of a lambda a `generate` of its own, and reads that instead.
  Id spread_folds(const Node& owner, Id size, Id lambda) {
    const Graph& graph = out_.graph();
    const Id binder = graph.binder_of(lambda);
    const Id index = out_.index(binder, size);
    Ids values = to_ids(graph.results_of(lambda));
    for (Ids folds = spreadable_folds(values); !folds.empty(); folds = spreadable_folds(values)) {
      Node fold = graph[folds[0]];
      fold.imm = 1;
      const auto [part, extent] = domain_of(folds[0], index, size);
      if (owner.op == Op::generate && folds.size() == 1 && part == index) {
        values = ir::substitute(out_, values, {{folds[0], out_.make(std::move(fold))}});
        break;
      }
      const Id spread = out_.make(fold);
      Ids totals;
      for (const Id element : graph.results_of(fold.operands[1])) {
        totals.push_back(out_.result(spread, graph[element].type, totals.size()));
      }
      const Id row_binder = out_.binder();
      const Id body = out_.lambda(row_binder, ir::substitute(out_, totals, {{part, out_.index(row_binder, extent)}}));
      const Id generate = out_.make(Op::generate, Type::none, {extent, body, owner.operands.back()});
      ir::Substitution reads;
      for (std::size_t k = 0; k < totals.size(); ++k) {
        const Type type = graph[totals[k]].type;
        reads.emplace(out_.result(folds[0], type, k), out_.read(out_.array_result(generate, type, k), part));
      }
      values = ir::substitute(out_, values, std::move(reads));
    }
    return out_.lambda(binder, values);
  }

  /// Marks a fold whose extent and combiner are the same for every element.
  static constexpr std::uint64_t uniform = 2;

  const Graph& graph_;
  ir::Nesting nesting_;
  Rewriter out_;
  std::vector<bool> guarded_;
  std::map<std::pair<Id, Id>, Ids> elements_;
};

}  // namespace

Module unnest(const Module& module, const Settings& /*settings*/) { return Unnester(module).run(); }

}  // namespace accel::passes
