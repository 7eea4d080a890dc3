// A fold that one thread runs alone becomes a scalar loop. Floats are summed in blocks, so long sums stay accurate.
//
//   reduce(m, j -> f(j), op, seed)   ->   iterate((0, seed), (j, total) -> j < m, (j + 1, op(total, f(j))))
//   reduce(2, j -> f(j), op)         ->   op(f(0), f(1))
#include <algorithm>
#include <array>

#include "analysis/nesting.hpp"
#include "analysis/rounding.hpp"
#include "passes/passes.hpp"
#include "passes/short_folds.hpp"

namespace accel::passes {
namespace {

constexpr Int largest_block = analysis::longest_chain * analysis::longest_chain;

class FoldLoop {
 public:
  FoldLoop(Builder& builder, const ir::Reduce& fold)
      : b_(builder),
        length_(fold.length()),
        element_(fold.elements()),
        combiner_(fold.combiner()),
        seed_(to_ids(fold.seeds())) {}

  Ids totals() {
    const auto element = [&](Id position) { return ir::apply(b_, element_, std::array{position}); };
    if (is_small()) return unrolled_fold(b_, b_.graph().integer(length_).value(), combiner_, seed_, element);
    // Blocks of blocks, as far as the length may need them.
    Int step = 1;
    if (analysis::rounds(b_.graph(), b_.graph().results_of(combiner_))) {
      const Int length = b_.graph().integer(length_).value_or(largest_block + 1);
      while (step < largest_block && step * analysis::longest_chain < length) step *= analysis::longest_chain;
    }
    return in_blocks(b_.integer(0), length_, step, seed_, element);
  }

  /// Written out, a short fold is plain code that can be tiled, vectorised and fused.
  [[nodiscard]] bool is_small() const {
    constexpr Int longest = 16;
    constexpr Int most_nodes = 256;
    const Int length = b_.graph().integer(length_).value_or(0);
    if (length <= 0 || length > longest) return false;
    const Graph& graph = b_.graph();
    const Ids code = ir::reachable(graph, std::array{element_, combiner_}, [&](Id id) {
      return ir::is_scalar_code(graph, id) && (!graph.is_closed(id) || graph[id].op == Op::lambda);
    });
    return length * std::ssize(code) <= most_nodes;
  }

 private:
  /// Combines the elements from `start` to `stop`, each `step` of them apart.
  Ids in_blocks(Id start, Id stop, Int step, const Ids& seed, const std::function<Ids(Id)>& element) {
    if (step == 1) return loop(start, stop, 1, seed, element);
    return loop(start, stop, step, seed, [&](Id first) {
      const Id end = b_.binary(Op::min, b_.binary(Op::add, first, b_.integer(step)), length_);
      return in_blocks(first, end, step / analysis::longest_chain, {}, element);
    });
  }

  /// Combines `part(i)` for i = start, start + step, ... below `stop`.
  Ids loop(Id start, Id stop, Int step, const Ids& seed, const std::function<Ids(Id)>& part) {
    const Id binder = b_.binder();
    const Id position = b_.parameter(binder, Type::i64, 0);
    const Ids parts = part(position);
    Ids first{start};
    Ids operands;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      first.push_back(seed.empty() ? b_.zero(b_[parts[k]].type) : seed[k]);
      operands.push_back(b_.parameter(binder, b_[parts[k]].type, k + 1));
    }
    const Ids combined = combine_terms(b_, combiner_, operands, parts);
    const Id is_first = seed.empty() ? b_.binary(Op::equal, position, start) : b_.boolean(false);
    Ids next{b_.binary(Op::less, position, stop), b_.binary(Op::add, position, b_.integer(step))};
    for (std::size_t k = 0; k < parts.size(); ++k) next.push_back(b_.select(is_first, parts[k], combined[k]));

    return b_.results(b_.iterate(first, b_.lambda(binder, next)), parts, 1);
  }

  Builder& b_;
  Id length_, element_, combiner_;
  Ids seed_;
};

}  // namespace

Module sequentialise_folds(const Module& module, const Settings& /*settings*/) {
  const Graph& graph = module.graph;
  const analysis::Nesting nesting(graph);
  Rewriter out(module);
  return out.run([&](Id old) {
    const auto fold = ir::match<ir::Reduce>(graph, old);
    if (!fold || fold->kind() == ir::FoldKind::tiled) return out.copy_through_tuples(old);
    const Node node = out.translated(old);
    FoldLoop loop(out, ir::Reduce(out.graph(), node));
    // One short fold in each round of a loop is not worth threads, and as plain code it lets rounds share a launch.
    const bool is_of_round = !graph.is_closed(old) && !nesting.is_nested(old);
    if (fold->kind() == ir::FoldKind::parallel && !(is_of_round && loop.is_small())) return out.make(node);
    return out.tuple(loop.totals());
  });
}

}  // namespace accel::passes
