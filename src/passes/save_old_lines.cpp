// Work that needs an update's result, and also an element or a line of the array as it was, would keep both arrays
// alive. What it needs of the old one is stored first.
//
//   b = update(a, ...); generate(j -> a(k, j) * b(j, k))    ->    p = generate(j -> a(k, j)); ... p(j) * b(j, k)
#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/nesting.hpp"
#include "passes/passes.hpp"
#include "passes/saved_reads.hpp"

namespace accel::passes {
namespace {

class OldLines {
 public:
  explicit OldLines(const Graph& graph) : graph_(graph), nesting_(graph), scratch_(graph), b_(scratch_) {}

  /// For a `generate` or a `permute`.
  void find_after(Id update) {
    std::vector<bool> is_later(graph_.size());
    is_later[update] = true;
    for (Id id = update + 1; id < graph_.size(); ++id)
      is_later[id] = std::ranges::any_of(graph_[id].operands, [&](Id operand) { return is_later[operand]; });
    const std::unordered_set<Id> old = with_views(bases_of(update), is_later);

    Ids pending;
    for (Id id = update + 1; id < graph_.size(); ++id) {
      if (is_later[id] && ir::is_array_work(graph_[id].op)) pending.push_back(id);
    }
    // Earlier work counts too if it may be fused into that.
    for (std::unordered_set<Id> seen; !pending.empty();) {
      const Id work = pending.back();
      pending.pop_back();
      for (const Id id : reads_of(work)) {
        const ir::Read read(graph_, id);
        if (!is_later[id] && old.contains(read.array()) && save(id, work)) continue;
        const Id source = ir::producer_of(graph_, read.array());
        if (source != no_id && !is_later[source] && may_be_fused(source) && seen.insert(source).second)
          pending.push_back(source);
      }
    }
  }

  [[nodiscard]] const std::unordered_map<Id, SavedRead>& found() const { return found_; }

 private:
  [[nodiscard]] Ids reads_in(Ids lambdas) const {
    const auto is_code = [&](Id id) {
      return graph_[id].op == Op::lambda || graph_[id].op == Op::tuple || ir::is_scalar_code(graph_, id);
    };
    Ids reads = ir::reachable(graph_, lambdas, is_code);
    std::erase_if(reads, [&](Id id) { return graph_[id].op != Op::read; });
    return reads;
  }

  [[nodiscard]] Ids reads_of(Id work) const {
    Ids lambdas = to_ids(graph_[work].operands);
    std::erase_if(lambdas, [&](Id id) { return graph_[id].op != Op::lambda; });
    return reads_in(std::move(lambdas));
  }

  [[nodiscard]] bool may_be_fused(Id work) const {
    return graph_[work].op == Op::generate && ir::Generate(graph_, work).storage() != ir::Storage::stored;
  }

  /// The arrays that it reads at its own index.
  [[nodiscard]] std::unordered_set<Id> bases_of(Id update) const {
    const Id lambda = graph_[update].op == Op::permute ? ir::Permute(graph_, update).defaults()
                                                       : ir::Generate(graph_, update).elements();
    std::unordered_set<Id> bases;
    for (const Id id : reads_in({lambda})) {
      const ir::Read read(graph_, id);
      if (graph_[read.index()].op == Op::index &&
          ir::Variable(graph_, read.index()).binder() == graph_.binder_of(lambda))
        bases.insert(read.array());
    }
    return bases;
  }

  /// Adds their slices, and whatever else only moves their elements.
  [[nodiscard]] std::unordered_set<Id> with_views(std::unordered_set<Id> arrays,
                                                  const std::vector<bool>& is_later) const {
    for (Id id = 0; id < graph_.size(); ++id) {
      const Id work = graph_[id].is_array && !is_later[id] ? ir::producer_of(graph_, id) : no_id;
      if (work == no_id || !may_be_fused(work)) continue;
      const auto read = ir::match<ir::Read>(graph_, ir::Generate(graph_, work).values()[ir::Result(graph_, id).slot()]);
      if (read && arrays.contains(read->array())) arrays.insert(id);
    }
    return arrays;
  }

  /// The variables of scalar code that an index uses, or the single axes that it takes from them.
  std::set<Id> positions_in(Id index) {
    std::set<Id> positions;
    ir::reachable(graph_, Ids{index}, [&](Id id) {
      if (!nesting_.is_nested(id)) return false;
      const bool is_position = ir::is_variable(graph_[id]) || extent_of(id) != no_id;
      if (is_position) positions.insert(id);
      return !is_position;
    });
    return positions;
  }

  /// Of an index or one of its axes, if the module has a node for it.
  Id extent_of(Id position) {
    if (graph_[position].op == Op::index) return ir::Variable(graph_, position).extent();
    const auto axis = ir::match<ir::Unravel>(graph_, position);
    const Id whole = axis ? extent_of(axis->position()) : no_id;
    if (whole == no_id) return no_id;
    const Id extent = axis->is_row() ? b_.cofactor(whole, axis->width()) : axis->width();
    return extent < graph_.size() ? extent : no_id;
  }

  [[nodiscard]] bool needs_array(const Ids& code) const {
    const auto is_array = [&](Id id) { return graph_[id].is_array || graph_[id].op == Op::result; };
    const auto is_entered = [&](Id id) { return !is_array(id) && !ir::is_variable(graph_[id]); };
    return std::ranges::any_of(ir::reachable(graph_, code, is_entered), is_array);
  }

  /// If it reads one element, a few, or a line.
  bool save(Id id, Id work) {
    constexpr Int few = 1024;
    const ir::Read read(graph_, id);
    if (!may_be_saved(graph_, read)) return false;
    const std::set<Id> positions = positions_in(read.index());
    if (positions.size() > 1) return false;
    SavedRead saved;
    if (!positions.empty()) {
      saved.position = *positions.begin();
      saved.extent = extent_of(saved.position);
      saved.checks = ir::checks_of(graph_[work]);
      if (saved.extent == no_id || nesting_.is_nested(saved.extent) || needs_array({saved.extent, saved.checks}))
        return false;
      const Id size = ir::array_size(graph_, read.array());
      if (saved.extent == size) return false;
      const bool is_factor = b_.cofactor(size, saved.extent) != no_id;
      // The size of guarded work may be nonsense where it is not needed.
      const bool is_line = graph_[read.index()].op == Op::ravel &&
                           !(may_be_fused(work) && ir::Generate(graph_, work).storage() == ir::Storage::guarded);
      if (!is_factor && !is_line && graph_.integer(saved.extent).value_or(few + 1) > few) return false;
    }
    found_.emplace(id, saved);
    return true;
  }

  const Graph& graph_;
  analysis::Nesting nesting_;
  Graph scratch_;
  Builder b_;
  std::unordered_map<Id, SavedRead> found_;
};

}  // namespace

Module save_old_lines(const Module& module, const Settings& settings) {
  if (settings.copied_updates.empty()) return module;
  OldLines lines(module.graph);
  for (Id id = 0; id < module.graph.size(); ++id) {
    const Op op = module.graph[id].op;
    const auto origin = op == Op::generate || op == Op::permute ? module.origins.find(id) : module.origins.end();
    if (origin != module.origins.end() && settings.copied_updates.contains(origin->second)) lines.find_after(id);
  }
  return save_reads(module, lines.found());
}

}  // namespace accel::passes
