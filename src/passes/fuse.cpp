// Places each kind of array work in a group.
#include "passes/fuse.hpp"

#include <algorithm>
#include <array>

namespace accel::passes {

Fuser::Fuser(const FusionContext& context, Demands& demands)
    : context_(context), b_(context.builder), graph_(context.builder.graph()), demands_(demands) {}

void Fuser::place(Id work, const Need& need) {
  switch (graph_[work].op) {
    case Op::generate:
      if (context_.costs.at(work).fold != no_id) {
        place_fold(work, need);
      } else {
        place_generate(work, need);
      }
      break;
    case Op::scan: place_scan(work, need); break;
    case Op::reduce_segments: place_segments(work, need); break;
    case Op::sort: place_sort(work, stage_for(need)); break;
    default: place_sender(work, stage_for(need));
  }
}

void Fuser::place_outer(Id work, const Need& need) {
  if (graph_[work].op != Op::generate || need.demands.empty()) return;
  const Cost& cost = context_.costs.at(work);
  const bool is_view = cost.is_cheap() && cost.reads <= 1 && should_inline(work, need);
  if (is_view || must_inline(work, need)) inline_all(work, need);
}

void Fuser::place_generate(Id work, const Need& need) {
  if (must_inline(work, need) || should_inline(work, need)) {
    inline_all(work, need);
    return;
  }
  const Id size = graph_[work].operands[0];
  Group* group = graph_[work].imm == 0 ? first_reader(need, size) : nullptr;
  if (group == nullptr) {
    group = &sibling_or_new(work, size, stage_for(need), [](const Group& other) { return other.is_map(); });
  }
  provide(*group, work, need, instantiate(*group, work, group->index));
}

void Fuser::place_fold(Id work, const Need& need) {
  const Cost& cost = context_.costs.at(work);
  const Id rows = graph_[work].operands[0];
  const Id length = graph_[cost.fold].operands[0];
  const bool may_fuse = context_.settings.fuse && graph_[work].imm == 0;

  // Into the map that follows it.
  Group* group = may_fuse ? first_reader(need, rows) : nullptr;
  if (group != nullptr && (!can_take_fold(*group, work) || (group->row != no_id && group->row != group->index))) {
    group = nullptr;
  }

  // Into a kernel that goes over the same rows again.
  if (group == nullptr && may_fuse && need.stored.empty() && cost.folds_rows) {
    Group& reader = *need.demands[0].group;
    const Id row = reader.size == rows ? reader.index : b_.make(Op::row_of, Type::i64, {reader.index, length});
    const auto reads_row = [&](const Demand& demand) { return demand.group == &reader && index_of(demand) == row; };
    if (std::all_of(need.demands.begin(), need.demands.end(), reads_row) && can_take_fold(reader, work) &&
        (reader.size == rows || b_.cofactor(reader.size, length) == rows) &&
        (reader.row == no_id || reader.row == row) && allow_rows(rows, length)) {
      give_position(reader, length, row);
      group = &reader;
    }
  }

  if (group == nullptr) {
    group = &sibling_or_new(work, rows, stage_for(need),
                            [&](const Group& other) { return other.row == other.index && can_take_fold(other, work); });
  }
  give_position(*group, length, group->index);
  group->folds_rows = cost.folds_rows;
  provide(*group, work, need, instantiate(*group, work, group->row));
}

void Fuser::place_scan(Id work, const Need& need) {
  const Node& scan = graph_[work];
  if (Group* filter = filter_for_scan(work, need)) {
    demands_.take_checks(*filter, work);
    filter->scanned = ir::apply(b_, scan.operands[3], std::array{filter->index});
    filter->combiners = {scan.operands[4]};
    demands_.trace(*filter, filter->scanned, {.inner = true}, filter->index);
    demands_.trace(*filter, filter->combiners, {.inner = true, .in_loop = true}, no_id);
    provide_scan(*filter, work, need);
    return;
  }
  const auto never_restarts = [&](const Node& node) {
    return graph_.constant(graph_.results_of(node.operands[3])[0]) == 0;
  };
  const auto runs_alike = [&](const Group& other) {
    const Node& first = graph_[other.work];
    return other.op == Op::scan && first.imm == scan.imm && first.operands[1] == scan.operands[1] &&
           first.operands[2] == scan.operands[2] && never_restarts(first) && never_restarts(scan) &&
           other.elements.size() + graph_.results_of(scan.operands[4]).size() <= 4;
  };
  Group* group = first_reader(need, scan.operands[0]);
  if (group == nullptr || !(group->is_map() || runs_alike(*group))) {
    group = &sibling_or_new(work, scan.operands[0], stage_for(need), runs_alike);
  }
  group->work = work;
  group->op = Op::scan;
  demands_.store(scan.operands[1], group->stage + 1);
  demands_.store(scan.operands[2], group->stage + 1);
  demands_.take_checks(*group, work);
  add_elements(*group, scan.operands[3], 1, group->index, scan.operands[4]);
  provide_scan(*group, work, need);
}

void Fuser::provide_scan(Group& group, Id work, const Need& need) {
  Ids results = new_variables(graph_[work].operands[4]);
  const Ids preceding = new_variables(graph_[work].operands[4]);
  append(group.totals, results);
  append(group.preceding, preceding);
  append(results, preceding);
  provide(group, work, need, results);
}

void Fuser::place_segments(Id work, const Need& need) {
  const Node& fold = graph_[work];
  Group* group = first_reader(need, fold.operands[1]);
  if (group == nullptr || !group->is_map()) group = &new_group(work, fold.operands[1], stage_for(need));
  group->work = work;
  group->op = Op::reduce_segments;
  give_position(*group, fold.operands[0], group->index);
  demands_.store(fold.operands[2], group->stage + 1);
  demands_.take_checks(*group, work);
  add_elements(*group, fold.operands[3], 0, group->position, fold.operands[4]);
  if (graph_[fold.operands[5]].op == Op::lambda) {
    const Id count = b_.binary(Op::add, fold.operands[1], b_.integer(1));
    const Id index = b_.index(b_.binder(), count);
    const Ids checked = ir::apply(b_, fold.operands[5], std::array{index});
    demands_.trace(*group, checked, {.inner = true, .in_loop = true}, no_id);
    group->offset_check = {count, index, checked[0]};
  }
  group->totals = new_variables(fold.operands[4]);
  provide(*group, work, need, group->totals);
}

/// A permute or a filter.
void Fuser::place_sender(Id work, int stage) {
  const Node& node = graph_[work];
  const bool is_permute = node.op == Op::permute;
  Group& group = new_group(work, node.operands[is_permute ? 2 : 0], stage);
  demands_.take_checks(group, work);
  const Id combiner = is_permute && graph_[node.operands[4]].op == Op::lambda ? node.operands[4] : no_id;
  add_elements(group, node.operands[is_permute ? 3 : 1], is_permute ? 2 : 1, group.index, combiner);
  for (const Id element : group.elements) {
    group.arrays.push_back(b_.array_result(work, graph_[element].type, group.arrays.size()));
  }
  if (!is_permute) {
    group.arrays.push_back(b_.array_result(work, Type::i64, group.arrays.size()));
    return;
  }

  Group& defaults = new_group(work, node.operands[0], stage + 1);
  defaults.op = Op::generate;
  defaults.sets_defaults = true;
  defaults.arrays = group.arrays;
  defaults.values = ir::apply(b_, node.operands[1], std::array{defaults.index});
  demands_.take_checks(defaults, work);
  demands_.trace(defaults, defaults.values, {}, defaults.index);
}

void Fuser::place_sort(Id work, int stage) {
  const Node& sort = graph_[work];
  Group& group = new_group(work, sort.operands[0], stage);
  demands_.take_checks(group, work);
  group.sorted = {sort.operands[1]};
  append(group.sorted, graph_[sort.operands[2]].operands);
  for (const Id input : group.sorted) {
    demands_.store(input, stage + 1);
    group.arrays.push_back(b_.array_result(work, graph_[input].type, group.arrays.size()));
  }
}

Group& Fuser::new_group(Id work, Id size, int stage) {
  Group& group = groups_.emplace_back();
  group.work = work;
  group.op = graph_[work].op;
  group.stage = stage;
  group.size = size;
  group.index = b_.index(b_.binder(), size);
  by_stage_[stage].push_back(&group);
  demands_.store(size, stage + 1);
  return group;
}

Group& Fuser::sibling_or_new(Id work, Id size, int stage, const std::function<bool(const Group&)>& suits) {
  constexpr std::size_t candidates = 16;
  constexpr std::size_t most_outputs = 12;
  const std::vector<Group*>& peers = by_stage_[stage];
  for (std::size_t k = 0; context_.settings.fuse && k < std::min(candidates, peers.size()); ++k) {
    Group& other = *peers[peers.size() - 1 - k];
    if (other.size == size && !other.sets_defaults && !other.is_full() && other.arrays.size() < most_outputs &&
        suits(other)) {
      return other;
    }
  }
  return new_group(work, size, stage);
}

void Fuser::give_position(Group& group, Id length, Id row) {
  if (group.position != no_id) return;
  group.length = length;
  group.position = b_.variable(length);
  group.row = row;
  demands_.store(length, group.stage + 1);
}

Ids Fuser::instantiate(Group& group, Id work, Id index) {
  demands_.take_checks(group, work);
  // All the folds of a kernel run over one position, so that they share what they read.
  ir::Substitution binders;
  if (const Id fold = context_.costs.at(work).fold; fold != no_id) {
    binders.emplace(graph_.binder_of(graph_[fold].operands[1]), graph_[group.position].operands[0]);
  }
  return ir::apply(b_, graph_[work].operands[1], std::array{index}, std::move(binders));
}

void Fuser::inline_all(Id work, const Need& need) {
  std::map<std::pair<const Group*, Id>, Ids> instances;
  for (const Demand& demand : need.demands) {
    const auto [instance, added] = instances.try_emplace({demand.group, index_of(demand)});
    if (added) instance->second = instantiate(*demand.group, work, index_of(demand));
    const Id value = instance->second[graph_[graph_[demand.read].operands[0]].imm];
    if (demand.group->fused_reads.emplace(demand.read, value).second) --demand.group->reads;
    demands_.trace(*demand.group, std::array{value}, demand.context, index_of(demand));
  }
}

void Fuser::provide(Group& group, Id work, const Need& need, const Ids& values) {
  std::set<Id> stored = need.stored;
  Ids used;
  for (const Demand& demand : need.demands) {
    const Id array = graph_[demand.read].operands[0];
    if (demand.group != &group) {
      stored.insert(array);
      continue;
    }
    used.push_back(values[graph_[array].imm]);
    if (group.fused_reads.emplace(demand.read, used.back()).second) --group.reads;
  }
  for (const Id array : stored) {
    group.arrays.push_back(array);
    group.values.push_back(values[graph_[array].imm]);
    used.push_back(group.values.back());
  }
  demands_.trace(group, used, {}, graph_[work].operands[0] == group.size ? group.index : group.row);
}

void Fuser::add_elements(Group& group, Id lambda, std::size_t leading, Id index, Id combiner) {
  const Ids results = ir::apply(b_, lambda, std::array{index});
  group.leading = to_ids(std::span(results).first(leading));
  append(group.elements, std::span(results).subspan(leading));
  demands_.trace(group, results, {.inner = true}, index);
  if (combiner == no_id) return;
  group.combiners.push_back(combiner);
  demands_.trace(group, std::array{combiner}, {.inner = true, .in_loop = true}, no_id);
}

Ids Fuser::new_variables(Id lambda) {
  const Id binder = b_.binder();
  Ids variables;
  for (const Id leaf : graph_.results_of(lambda))
    variables.push_back(b_.parameter(binder, graph_[leaf].type, variables.size()));
  return variables;
}

}  // namespace accel::passes
