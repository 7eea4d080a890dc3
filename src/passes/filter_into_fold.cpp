// Survivors that are only folded or counted need not be packed: the fold passes over the dropped elements instead.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "ir/nesting.hpp"
#include "passes/passes.hpp"

namespace accel::passes {
namespace {

/// Finds the filters that nothing needs in memory, and the folds over them.
class FoldedFilters {
 public:
  FoldedFilters(const Module& module, const Ids& order) : graph_(module.graph) {
    const ir::Nesting nesting(graph_);
    for (const Id id : order) {
      if (graph_[id].op == Op::filter) filters_.insert(id);
      if (graph_[id].op != Op::reduce || nesting.is_nested(id)) continue;
      if (const Id filter = counted_by(graph_[id].operands[0]); filter != no_id) {
        by_binder_.emplace(graph_.binder_of(graph_[id].operands[1]), filter);
      }
    }
    if (filters_.empty()) return;
    for (const Id root : module.roots()) filters_.erase(survivors_of(root));
    for (const Id id : order) {
      const Node& node = graph_[id];
      for (const Id operand : node.operands) {
        // A position among the survivors is no position among all the elements, so it may only read them.
        const Id array = node.op == Op::read ? survivors_of(node.operands[0]) : no_id;
        const Id position = node.op == Op::read ? position_in(node.operands[1]) : no_id;
        if (array != no_id && array == position) continue;
        filters_.erase(survivors_of(operand));
        filters_.erase(position_in(operand));
      }
    }
  }

  [[nodiscard]] bool empty() const { return filters_.empty(); }
  [[nodiscard]] bool contains(Id filter) const { return filters_.contains(filter); }

  /// The filter that a fold runs over, if it is one of these; else `no_id`.
  [[nodiscard]] Id filter_of(const Node& fold) const {
    const auto found = by_binder_.find(graph_.binder_of(fold.operands[1]));
    return found != by_binder_.end() && contains(found->second) ? found->second : no_id;
  }

  /// The filter that the array is a leaf of; else `no_id`.
  [[nodiscard]] Id survivors_of(Id array) const { return is_count(array) ? no_id : filter_making(array); }

  [[nodiscard]] bool is_count(Id array) const {
    const Id filter = filter_making(array);
    return filter != no_id && graph_[array].imm + 1 == graph_.results_of(graph_[filter].operands[1]).size();
  }

 private:
  [[nodiscard]] Id filter_making(Id array) const {
    const Node& node = graph_[array];
    return node.op == Op::result && graph_[node.operands[0]].op == Op::filter ? node.operands[0] : no_id;
  }

  [[nodiscard]] Id counted_by(Id length) const {
    if (graph_[length].op != Op::bounded) return no_id;
    const Node& read = graph_[graph_[length].operands[0]];
    return read.op == Op::read && is_count(read.operands[0]) ? filter_making(read.operands[0]) : no_id;
  }

  [[nodiscard]] Id position_in(Id index) const {
    const auto found = graph_[index].op == Op::index ? by_binder_.find(graph_[index].operands[0]) : by_binder_.end();
    return found == by_binder_.end() ? no_id : found->second;
  }

  const Graph& graph_;
  std::set<Id> filters_;
  std::map<Id, Id> by_binder_;
};

class MaskedFolds {
 public:
  explicit MaskedFolds(const Module& module) : module_(module), out_(module), folded_(module, out_.order()) {}

  Module run() {
    if (folded_.empty()) return module_;
    return out_.run([&](Id old) {
      const Node& before = module_.graph[old];
      if (before.op == Op::reduce && folded_.filter_of(before) != no_id) return masked_fold(old);
      if (folded_.is_count(old) && folded_.contains(before.operands[0]))
        return count(out_[out_.mapped(before.operands[0])]);
      Node node = out_.translated(old);
      const bool is_total = node.op == Op::result && out_[node.operands[0]].op == Op::tuple;
      return is_total ? out_[node.operands[0]].operands[node.imm] : out_.make(std::move(node));
    });
  }

 private:
  Ids parameters(Id binder, const Ids& like, std::size_t first) {
    Ids variables;
    for (const Id leaf : like) variables.push_back(out_.parameter(binder, out_[leaf].type, first + variables.size()));
    return variables;
  }

  Ids reduce(Id position, const Ids& elements, Id combiner, Id seeds) {
    const Ids operands = out_[position].operands;
    const Id fold =
        out_.make(Op::reduce, Type::none, {operands[1], out_.lambda(operands[0], elements), combiner, seeds});
    Ids totals;
    for (const Id element : elements) totals.push_back(out_.result(fold, out_[element].type, totals.size()));
    return totals;
  }

  Id count(const Node& filter) {
    const Id position = out_.variable(filter.operands[0]);
    const Ids kept{out_.make(Op::cast, Type::i64, {ir::apply(out_, filter.operands[1], std::array{position})[0]})};
    const Id pair = out_.binder();
    const Id sum = out_.binary(Op::add, parameters(pair, kept, 0)[0], parameters(pair, kept, 1)[0]);
    const Ids total = reduce(position, kept, out_.lambda(pair, std::array{sum}), out_.tuple({}));
    const Id unit = out_.make(Op::generate, Type::none,
                              {out_.integer(1), out_.lambda(out_.binder(), total), filter.operands.back()});
    return out_.array_result(unit, Type::i64, 0);
  }

  /// A tuple of the fold's results.
  Id masked_fold(Id old) {
    const Node fold = out_.translated(old);
    const Id filter = out_.mapped(folded_.filter_of(module_.graph[old]));
    const Id position = out_.variable(out_[filter].operands[0]);
    const Ids leaves = ir::apply(out_, out_[filter].operands[1], std::array{position});

    const Graph& graph = out_.graph();
    ir::Substitution reads;
    for (const Id id :
         ir::reachable(graph, graph.results_of(fold.operands[1]), [&](Id k) { return ir::is_scalar_code(graph, k); })) {
      if (graph[id].op != Op::read) continue;
      const Node& array = graph[graph[id].operands[0]];
      if (array.op == Op::result && array.operands[0] == filter) reads.emplace(id, leaves[1 + array.imm]);
    }
    Ids elements = ir::substitute(out_, graph.results_of(fold.operands[1]), std::move(reads));
    for (Id& element : elements) element = out_.select(leaves[0], element, out_.zero(out_[element].type));
    const Ids& seeds = graph[fold.operands[3]].operands;
    if (is_plain_sum(fold)) return out_.tuple(reduce(position, elements, fold.operands[2], fold.operands[3]));

    // Each element carries whether it is real, and the operator sees only those that are.
    elements.push_back(leaves[0]);
    const Id pair = out_.binder();
    const Ids joined =
        join(fold.operands[2], parameters(pair, elements, 0), parameters(pair, elements, elements.size()));
    Ids totals = reduce(position, elements, out_.lambda(pair, joined), out_.tuple({}));
    if (!seeds.empty()) {
      Ids first = seeds;
      first.push_back(out_.boolean(true));
      totals = join(fold.operands[2], first, totals);
    }
    return out_.tuple(totals);
  }

  /// Zeros change nothing in a sum from 0.
  [[nodiscard]] bool is_plain_sum(const Node& fold) const {
    const Graph& graph = out_.graph();
    const Ids& seeds = graph[fold.operands[3]].operands;
    if (seeds.size() != 1 || graph.constant(seeds[0]) != 0) return false;
    const Node& sum = graph[graph.results_of(fold.operands[2])[0]];
    const auto is_operand = [&](Id id) {
      return graph[id].op == Op::parameter && graph[id].operands[0] == graph.binder_of(fold.operands[2]);
    };
    return sum.op == Op::add && sum.operands[0] != sum.operands[1] &&
           std::all_of(sum.operands.begin(), sum.operands.end(), is_operand);
  }

  /// Of two elements whose last leaf says whether they are real.
  Ids join(Id combiner, const Ids& left, const Ids& right) {
    Ids operands(left.begin(), left.end() - 1);
    operands.insert(operands.end(), right.begin(), right.end() - 1);
    Ids results = ir::apply(out_, combiner, operands);
    for (std::size_t k = 0; k < results.size(); ++k) {
      results[k] = out_.select(right.back(), out_.select(left.back(), results[k], right[k]), left[k]);
    }
    results.push_back(out_.binary(Op::bit_or, left.back(), right.back()));
    return results;
  }

  const Module& module_;
  Rewriter out_;
  FoldedFilters folded_;
};

}  // namespace

Module filter_into_fold(const Module& module, const Settings& settings) {
  return settings.fuse ? MaskedFolds(module).run() : module;
}

}  // namespace accel::passes
