// An element that is needed while its array is written over is stored first, so that the array can die.
//
//   loop(a, s -> f(s, a(k)))    ->   p = generate(1, a(k)); loop(a, s -> f(s, p(0)))
//   update(a, a(k), x)          ->   p = generate(1, a(k)); update(a, p(0), x)
#include <algorithm>
#include <unordered_set>

#include "analysis/nesting.hpp"
#include "analysis/parts.hpp"
#include "passes/passes.hpp"
#include "passes/saved_reads.hpp"

namespace accel::passes {
namespace {

class OverwrittenElements {
 public:
  explicit OverwrittenElements(const Graph& graph) : graph_(graph) {
    const analysis::Nesting nesting(graph);
    for (Id id = 0; id < graph.size(); ++id) {
      if (graph[id].op == Op::read && !nesting.is_nested(id) && may_be_saved(graph, {graph, id})) elements_.insert(id);
    }
    if (elements_.empty()) return;
    Graph scratch = graph;
    Builder builder(scratch);
    for (Id id = 0; id < graph.size(); ++id) {
      if (const auto loop = ir::match<ir::Loop>(graph, id)) find_in_loop(*loop);
      if (graph[id].op == Op::generate) find_in_update(builder, id);
    }
  }

  [[nodiscard]] const std::unordered_map<Id, SavedRead>& found() const { return found_; }

 private:
  void find(const Graph& graph, IdSpan code, IdSpan overwritten) {
    for (const Id id : ir::scalar_code(graph, code)) {
      if (elements_.contains(id) && std::ranges::count(overwritten, ir::Read(graph, id).array()) != 0)
        found_.try_emplace(id);
    }
  }

  void find_in_loop(const ir::Loop& loop) {
    const auto varies = [&](Id id) { return graph_.depends_on(id, loop.binder()); };
    Ids invariants = ir::reachable(graph_, loop.next(), varies);
    std::erase_if(invariants, [&](Id id) { return varies(id) || !ir::is_scalar_code(graph_, id); });
    find(graph_, invariants, loop.first());
  }

  void find_in_update(Builder& builder, Id generate) {
    const auto is_element = [&](Id id) { return elements_.contains(id); };
    const IdSpan values = graph_.results_of(ir::Generate(graph_, generate).elements());
    if (std::ranges::none_of(ir::scalar_code(graph_, values), is_element)) return;
    const auto update = analysis::find_part_update(builder, generate);
    if (!update) return;
    Ids place = update->part.starts;
    place.push_back(update->fits);
    find(builder.graph(), place, update->bases);
  }

  const Graph& graph_;
  std::unordered_set<Id> elements_;  ///< The reads that are the same for all elements of any work.
  std::unordered_map<Id, SavedRead> found_;
};

}  // namespace

Module save_overwritten_elements(const Module& module, const Settings& settings) {
  if (!settings.fuse) return module;
  return save_reads(module, OverwrittenElements(module.graph).found());
}

}  // namespace accel::passes
