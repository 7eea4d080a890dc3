// Each array is traced back through such updates and loops to its root.
#include "analysis/sparse_updates.hpp"

#include <map>

#include "analysis/components.hpp"
#include "analysis/parts.hpp"

namespace accel::analysis {
namespace {

bool is_sparse(const Graph& graph, const Part& part) {
  constexpr Int few = 1024;
  for (std::size_t axis = 0; axis < part.grid.size(); ++axis) {
    const Int whole = graph.integer(part.grid[axis]).value_or(2 * few);
    if (whole > most_components && graph.integer(part.extents[axis]).value_or(whole) <= std::min(whole / 2, few))
      return true;
  }
  return false;
}

}  // namespace

std::set<Id> find_sparse_updates(Builder& b, const Ids& order) {
  const Graph& graph = b.graph();
  std::map<Id, Ids> bases;  // Of each sparse update.
  std::map<Id, Id> roots;
  const auto root_of = [&](Id array) { return roots.contains(array) ? roots.at(array) : array; };
  const auto is_own_state = [&](const ir::Loop& loop, std::size_t slot) {
    const auto state = ir::match<ir::Variable>(graph, root_of(loop.next()[slot]));
    return state && state->binder() == loop.binder() && state->slot() == slot;
  };
  std::set<Id> found;
  for (const Id id : order) {
    if (graph[id].op == Op::generate) {
      if (const auto update = find_part_update(b, id); update && is_sparse(graph, update->part))
        bases.emplace(id, update->bases);
    } else if (graph[id].op == Op::loop) {
      const ir::Loop loop(graph, id);
      for (std::size_t slot = 0; slot < loop.next().size(); ++slot) {
        if (is_own_state(loop, slot)) found.insert(root_of(loop.next()[slot]));
      }
    } else if (const auto result = ir::match<ir::Result>(graph, id); result && graph[id].is_array) {
      const auto loop = ir::match<ir::Loop>(graph, result->owner());
      if (loop && is_own_state(*loop, result->slot())) roots.emplace(id, root_of(loop->first()[result->slot()]));
      if (bases.contains(result->owner())) roots.emplace(id, root_of(bases.at(result->owner())[result->slot()]));
    }
  }
  for (const auto& [update, own] : bases) {
    const Id root = root_of(own.front());
    if (graph[root].op == Op::input || found.contains(root)) found.insert(update);
  }
  return found;
}

}  // namespace accel::analysis
