// A copy has a bounds check of its own, and holds 0 where that fails.
#include "passes/saved_reads.hpp"

#include <algorithm>
#include <array>

#include "analysis/effects.hpp"

namespace accel::passes {
namespace {

bool is_of_guarded_work(const Graph& graph, const ir::Read& read) {
  const Id work = ir::producer_of(graph, read.array());
  return work != no_id && graph[work].op == Op::generate && ir::Generate(graph, work).storage() == ir::Storage::guarded;
}

/// Away from its guards, an index cannot keep what a `ravel` promises.
Id without_promises(Builder& b, Id index) {
  const auto ravel = ir::match<ir::Ravel>(b.graph(), index);
  if (!ravel) return index;
  const Id row = ravel->row(), column = ravel->column(), width = ravel->width();
  return b.binary(Op::add, b.binary(Op::multiply, without_promises(b, row), width), without_promises(b, column));
}

}  // namespace

bool may_be_saved(const Graph& graph, const ir::Read& read) {
  const Id size = ir::array_size(graph, read.array());
  if (size == no_id || graph.integer(size) == 1 || is_of_guarded_work(graph, read)) return false;
  const auto is_entered = [&](Id id) { return ir::is_scalar_code(graph, id) && !ir::is_variable(graph[id]); };
  return std::ranges::none_of(ir::reachable(graph, Ids{read.index()}, is_entered), [&](Id id) {
    const Op op = graph[id].op;
    if (op == Op::read) return !analysis::is_safe_read(graph, graph[id]) || is_of_guarded_work(graph, {graph, id});
    return ir::is_scalar_code(graph, id) &&
           (op == Op::fault || op == Op::require || op == Op::function || op == Op::result);
  });
}

Module save_reads(const Module& module, const std::unordered_map<Id, SavedRead>& reads) {
  if (reads.empty()) return module;
  Rewriter out(module);
  return out.run([&](Id old) {
    const auto found = reads.find(old);
    if (found == reads.end()) return out.copy(old);
    const auto [position, extent, checks] = found->second;
    const ir::Read read(module.graph, old);
    const ir::Type type = module.graph[old].type;
    const Id array = out.mapped(read.array()), binder = out.binder();
    const Id size = position == no_id ? out.integer(1) : out.early_copy(extent);
    Id index = out.mapped(read.index());
    if (position != no_id)
      index = ir::substitute(out, Ids{index}, {{out.mapped(position), out.index(binder, size)}})[0];
    index = without_promises(out, index);
    const Id is_inside = out.binary(Op::in_range, index, ir::array_size(out.graph(), array));
    const Id element = out.select(is_inside, out.read(array, index), out.zero(type));
    const Id saved = out.generate(size, out.lambda(binder, std::array{element}),
                                  checks == no_id ? out.tuple({}) : out.early_copy(checks), ir::Storage::stored);
    return out.read(out.array_result(saved, type, 0), position == no_id ? out.integer(0) : out.mapped(position));
  });
}

}  // namespace accel::passes
