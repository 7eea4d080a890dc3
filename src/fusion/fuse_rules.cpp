// When fusion pays, and when it is allowed.
#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/host_values.hpp"
#include "fusion/fuse.hpp"

namespace accel::fusion {
namespace {

/// All that a group evaluates for `roots`.
std::unordered_set<Id> code_with_fused_reads(const Graph& graph, const Group& group, Ids roots) {
  std::unordered_set<Id> found;
  while (!roots.empty()) {
    const Id id = roots.back();
    roots.pop_back();
    if (!ir::is_scalar_code(graph, id) || !found.insert(id).second) continue;
    append(roots, graph[id].operands);
    if (const auto fused = group.fused_reads.find(id); fused != group.fused_reads.end()) roots.push_back(fused->second);
  }
  return found;
}

/// A wide window of three or more axes takes most of the registers, so it should hold one array.
bool is_read_by_deep_window(const Graph& graph, const Need& need) {
  constexpr std::size_t fewest_taps = 20, fewest_axes = 3;
  if (need.demands.size() < fewest_taps) return false;
  const Group& group = *need.demands[0].group;
  std::set<Id> taps;
  for (const Demand& demand : need.demands) {
    if (demand.group == &group && group.is_map()) taps.insert(ir::Read(graph, demand.read).index());
  }
  const analysis::IterationSpace space(graph, Ids{group.index});
  return taps.size() >= fewest_taps &&
         std::ranges::any_of(taps, [&](Id tap) { return analysis::coordinates_of(space, tap).size() >= fewest_axes; });
}

/// Has each dividend stand for its quotient.
Id without_exact_divisions(Builder& b, Id index) {
  if (b[index].op == Op::divide && b[index].imm == ir::exact_division) return b[index].left();
  if (b[index].op != Op::ravel) return index;
  const ir::Ravel ravel(b.graph(), index);
  const Id row = ravel.row(), column = ravel.column(), width = ravel.width();
  return b.ravel(without_exact_divisions(b, row), without_exact_divisions(b, column), width);
}

}  // namespace

int stage_for(const Need& need, const Group* except) {
  int stage = need.stage;
  for (const Demand& demand : need.demands) {
    if (demand.group != except) stage = std::max(stage, demand.group->stage + 1);
  }
  return stage;
}

void wait_for(const Need& need, int stage, const Group* except) {
  for (Group* group : need.waiting) group->ceiling = std::min(group->ceiling, stage);
  for (const Demand& demand : need.demands) {
    if (demand.group != except) demand.group->ceiling = std::min(demand.group->ceiling, stage);
  }
}

std::pair<Need, Need> split_need(const Need& need, const Group& group) {
  const auto is_own = [&](const Demand& demand) { return demand.group == &group; };
  Need own, others = need;
  std::ranges::copy_if(need.demands, std::back_inserter(own.demands), is_own);
  std::erase_if(others.demands, is_own);
  return {std::move(own), std::move(others)};
}

bool Fuser::must_inline(Id work, const Need& need) const {
  return ir::Generate(graph_, work).storage() == ir::Storage::guarded && need.stored.empty();
}

bool Fuser::repeats(Id work, const Demand& demand) const {
  const Group& group = *demand.group;
  const Id index = index_of(demand);
  // A function of a row's fold: computed once for the row, when that fold joins the kernel too.
  const Id length = context_.costs.at(work).row_length;
  if (length != no_id && context_.settings.choices.fuse_rows && group.op == Op::generate &&
      graph_[index].op == Op::row_of && graph_[index].operands == Ids{group.index, length} &&
      b_.cofactor(group.size, length) == size_of(work)) {
    return false;
  }
  if (demand.context.in_loop) return true;
  Ids variables{group.index};
  if (demand.context.inner && group.position != no_id)
    variables = {group.op == Op::reduce_segments ? no_id : group.row, group.position};
  // An update of every second element reads each of its block once, but a vector computes the lanes between them too.
  const Id counted = context_.costs.at(work).is_light() ? without_exact_divisions(b_, index) : index;
  return analysis::access_of({graph_, variables}, counted).has_reuse;
}

bool Fuser::should_inline(Id work, const Need& need) const {
  if (!context_.settings.fuse || !may_fuse(graph_, work) || !need.stored.empty()) return false;
  if (std::any_of(need.demands.begin(), need.demands.end(), [](const Demand& d) { return d.group->is_full(); }))
    return false;
  const Cost& cost = context_.costs.at(work);
  const auto is_repeated = [&](const Demand& demand) { return repeats(work, demand); };
  if (cost.reads > 1 && is_read_by_deep_window(graph_, need)) return false;
  if (cost.is_cheap()) return cost.is_cheap_to_repeat() || std::ranges::none_of(need.demands, is_repeated);
  const auto is_own_element = [&](const Demand& d) {
    return d.group->is_map() && index_of(d) == d.group->index && !is_repeated(d);
  };
  if (context_.settings.has_register_tiles && std::ranges::all_of(need.demands, is_own_element) &&
      is_short_function(graph_, context_.costs, work))
    return true;

  const Group& group = *need.demands[0].group;
  std::set<Id> indices;
  for (const Demand& demand : need.demands) {
    if (demand.group != &group || repeats(work, demand)) return false;
    // Each stage of a row kernel visits the same elements, and can keep what an earlier one computed.
    const Node& index = graph_[index_of(demand)];
    const bool same_element = group.row != group.index && index.op == Op::ravel &&
                              index.operands == Ids{group.row, group.position, group.length};
    indices.insert(same_element ? group.index : index_of(demand));
  }
  if (indices.size() == 1 || group.recomputed.contains(work)) return true;

  // Stencil into stencil: a tile of the consumer shares the producer's values between its elements.
  constexpr std::size_t most_reads = 50;
  const auto are_few = [&](int reads) {
    return reads > 2 && indices.size() * static_cast<std::size_t>(reads) <= most_reads;
  };
  const bool is_light =
      (cost.is_light() && are_few(cost.own_reads)) ||
      (context_.settings.has_register_tiles && cost.is_light_chain() && are_few(cost.moved_reads + 1));
  return group.is_map() && is_light && std::all_of(indices.begin(), indices.end(), [&](Id index) {
           return analysis::access_of({graph_, Ids{group.index}}, index).has_constant_offsets;
         });
}

Group* Fuser::first_reader(const Need& need, Id size) const {
  if (!context_.settings.fuse || need.demands.empty()) return nullptr;
  const auto by_stage = [](const Demand& a, const Demand& b) { return a.group->stage < b.group->stage; };
  Group* group = std::max_element(need.demands.begin(), need.demands.end(), by_stage)->group;
  const bool can_store = group->op == Op::generate || group->op == Op::scan || group->op == Op::reduce_segments;
  if (!can_store || group->sets_defaults || group->size != size || group->stage < need.stage || group->is_full())
    return nullptr;
  for (const Demand& demand : need.demands) {
    if (demand.group->stage < group->stage) continue;
    if (demand.group != group || index_of(demand) != group->index || demand.context.inner) return nullptr;
  }
  return group;
}

Group* Fuser::filter_for_scan(Id work, const Need& need) const {
  constexpr std::size_t most_leaves = 4;
  if (!context_.settings.fuse || need.demands.empty() || !need.stored.empty()) return nullptr;
  const ir::Scan scan(graph_, work);
  Group& group = *need.demands[0].group;
  const bool is_one_line = !scan.is_from_right() && scan.length() == scan.size() && graph_.integer(scan.stride()) == 1;
  if (group.op != Op::filter || !group.scanned.empty() || group.is_full() || group.size != scan.size() ||
      !is_one_line || scan.values().size() > most_leaves) {
    return nullptr;
  }
  const std::unordered_set<Id> deciding = code_with_fused_reads(graph_, group, group.leading);
  const auto is_for_own_value = [&](const Demand& demand) {
    return demand.group == &group && index_of(demand) == group.index && !deciding.contains(demand.read);
  };
  return std::ranges::all_of(need.demands, is_for_own_value) ? &group : nullptr;
}

bool Fuser::can_take_fold(const Group& group, Id work) const {
  const Cost& cost = context_.costs.at(work);
  if (group.op != Op::generate || group.is_full()) return false;
  return group.length == no_id || (group.length == length_of(cost.fold) && group.folds_rows == cost.folds_rows);
}

/// A row kernel gives each row to one block or thread, which is too little parallelism for a few long rows.
bool Fuser::allow_rows(Id rows, Id length) {
  constexpr Int short_row = 8192;
  constexpr Int many_rows = 256;
  if (!context_.settings.choices.fuse_rows || graph_.integer(rows) == 1) return false;
  if (!analysis::is_known_at_start(graph_, rows) || !analysis::is_known_at_start(graph_, length)) return false;
  const Id suitable = b_.binary(Op::bit_or, b_.binary(Op::less_equal, length, b_.integer(short_row)),
                                b_.binary(Op::less_equal, b_.integer(many_rows), rows));
  if (const auto known = graph_.constant(suitable)) return *known != 0;
  context_.preconditions.push_back({suitable, passes::Choice::fused_rows});
  return true;
}

}  // namespace accel::fusion
