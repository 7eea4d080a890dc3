// Scalar replacement of a short axis: an array that is stacked and taken apart again becomes an array for each
// component, as a tuple of them would be. Whatever needs it whole reads a stack of those.
//
//   u = generate(n * 2, i -> i % 2 < 1 ? a(i / 2) : b(i / 2)); v = 2 * u; v(2 * r + 1)
//     ->   u1 = generate(n, r -> b(r)); v1 = 2 * u1; v1(r)
#include <algorithm>
#include <set>

#include "passes/component_groups.hpp"
#include "passes/passes.hpp"
#include "passes/short_folds.hpp"

namespace accel::passes {
namespace {

using analysis::ComponentAxis;
using Members = std::map<Id, GroupMember>;

class ComponentSplitter {
 public:
  ComponentSplitter(const Module& module, const Members& members)
      : graph_(module.graph), members_(members), out_(module) {}

  Module run() {
    return out_.run([&](Id old) { return rewrite(old); });
  }

  /// For the result of `run`: the groups that nothing takes apart, or that a loop would have to put together.
  [[nodiscard]] std::set<Id> unprofitable(const Module& result, const std::set<Id>& sparse) const {
    const Graph& graph = result.graph;
    std::set<Id> updates;
    for (const Id old : sparse) updates.insert(out_.mapped(old));
    std::set<Id> groups;
    for (const auto& [id, member] : members_) {
      if (!gaining_.contains(member.group) || losing_.contains(member.group)) groups.insert(member.group);
    }
    const auto note = [&](Id id) {
      const auto split = splits_.find(id);
      if (split != splits_.end() && !graph.is_closed(id)) groups.insert(split->second.group);
    };
    for (const Id id : ir::reachable(graph, result.roots())) {
      if (!ir::is_array_work(graph[id].op) || updates.contains(id)) continue;
      const Ids code = ir::scalar_code(graph, graph[id].operands);
      // A fold reads the components where they are.
      const bool folds = std::ranges::any_of(code, [&](Id k) { return graph[k].op == Op::reduce; });
      if (graph[id].op != Op::generate || !folds) std::ranges::for_each(code, note);
    }
    return groups;
  }

 private:
  struct Split {
    ComponentAxis axis;
    Ids components;
    Id group = no_id;
  };

  Id rewrite(Id old) {
    const Node node = out_.translated(old);
    if (members_.contains(old)) return node.op == Op::generate ? split_generate(old, node) : split_parameter(old, node);
    switch (node.op) {
      case Op::read: return resolved(node, no_id);
      case Op::reduce: return unrolled_over_components(node);
      case Op::loop: return with_split_state(old, node);
      case Op::result: return split_result(old, node);
      default: return out_.make(node);
    }
  }

  ComponentAxis axis_of(const GroupMember& member) { return {member.axis.count, out_.early_copy(member.axis.stride)}; }

  Id element(IdSpan components, analysis::ComponentPlace place) {
    Id value = out_.read(components.back(), place.rest);
    for (auto k = std::ssize(components) - 1; k-- > 0;)
      value = out_.select(out_.binary(Op::less, place.component, out_.integer(k + 1)),
                          out_.read(components[k], place.rest), value);
    return value;
  }

  /// Reads a component, if the variable decides which.
  Id resolved(const Node& node, Id variable) {
    const Id array = ir::Read(out_.graph(), node).array(), index = ir::Read(out_.graph(), node).index();
    const auto split = splits_.find(array);
    if (split == splits_.end()) return out_.make(node);
    const analysis::ComponentPlace place = split->second.axis.place(out_, index);
    if (!analysis::is_decided_by(out_.graph(), place.component, variable)) return out_.make(node);
    if (out_.graph().constant(place.component)) gaining_.insert(split->second.group);
    resolved_groups_.insert(split->second.group);
    return element(split->second.components, place);
  }

  /// The same for each read of some code, which nothing else uses, so that its loops may keep their binders.
  Ids resolved_code(Ids values, Id variable) {
    resolved_groups_.clear();
    const Id binder = ir::Variable(out_.graph(), variable).binder();
    const auto varies = [&](Id id) {
      return ir::is_scalar_code(out_.graph(), id) && out_.graph().depends_on(id, binder);
    };
    std::unordered_map<Id, Id> copies;
    for (const Id id : ir::reachable(out_.graph(), values, varies)) {
      if (!varies(id) || id == variable) {
        copies.emplace(id, id);
        continue;
      }
      Node node = out_[id];
      for (Id& operand : node.operands) operand = copies.at(operand);
      copies.emplace(id, node.op == Op::read ? resolved(node, variable) : out_.make(std::move(node)));
    }
    for (Id& value : values) value = copies.at(value);
    return values;
  }

  Id unrolled_over_components(const Node& node) {
    const ir::Reduce fold(out_.graph(), node);
    const Int length = out_.graph().integer(fold.length()).value_or(0);
    if (length < 2 || length > analysis::most_components) return out_.make(node);
    const Id combiner = fold.combiner(), elements = fold.elements(), position = out_.variable(fold.length());
    const Ids seed = to_ids(fold.seeds());
    const Ids terms = resolved_code(ir::apply(out_, elements, Ids{position}), position);
    if (resolved_groups_.empty()) return out_.make(node);
    gaining_.insert(resolved_groups_.begin(), resolved_groups_.end());
    return out_.tuple(unrolled_fold(out_, length, combiner, seed,
                                    [&](Id k) { return ir::substitute(out_, terms, {{position, k}}); }));
  }

  Id split_generate(Id old, const Node& node) {
    const GroupMember& member = members_.at(old);
    const ComponentAxis axis = axis_of(member);
    const Id size = out_.early_copy(member.size), elements = ir::Generate(out_.graph(), node).elements();
    const ir::Storage storage = ir::Generate(out_.graph(), node).storage();
    const Id component = out_.variable(out_.integer(axis.count)), rest = out_.index(out_.binder(), size);
    const Ids values = resolved_code(ir::apply(out_, elements, Ids{axis.position(out_, {component, rest})}), component);
    Ids parts;
    for (Int k = 0; k < axis.count; ++k) {
      const Id binder = out_.binder();
      const Ids own = ir::substitute(out_, values, {{component, out_.integer(k)}, {rest, out_.index(binder, size)}});
      parts.push_back(out_.generate(size, out_.lambda(binder, own), ir::checks_of(node), storage));
    }
    return out_.tuple(std::move(parts));
  }

  /// The whole array.
  Id stacked(Id old_member, Id size, Id checks, Ids components) {
    const GroupMember& member = members_.at(old_member);
    const ComponentAxis axis = axis_of(member);
    const Id binder = out_.binder(), value = element(components, axis.place(out_, out_.index(binder, size)));
    const Id work = out_.generate(size, out_.lambda(binder, Ids{value}), checks);
    out_.inherit_origin(work, old_member);
    const Id array = out_.array_result(work, out_[value].type, 0);
    splits_.emplace(array, Split{axis, std::move(components), member.group});
    return array;
  }

  /// The first component keeps the slot, and the others follow the loop's own.
  std::size_t slot_of(Id parameter, Int component) {
    const ir::Variable state(graph_, parameter);
    if (component == 0) return state.slot();
    std::size_t slot = slot_counts().at(state.binder());
    for (const auto& [id, member] : members_) {
      if (id < parameter && is_state_of(id, state.binder())) slot += member.axis.count - 1;
    }
    return slot + component - 1;
  }

  [[nodiscard]] bool is_state_of(Id id, Id binder) const {
    return graph_[id].op == Op::parameter && ir::Variable(graph_, id).binder() == binder;
  }

  const std::map<Id, std::size_t>& slot_counts() {
    for (const Id id : slot_counts_.empty() ? out_.order() : Ids{}) {
      if (graph_[id].op == Op::loop)
        slot_counts_.emplace(ir::Loop(graph_, id).binder(), ir::Loop(graph_, id).first().size());
    }
    return slot_counts_;
  }

  Id split_parameter(Id old, const Node& node) {
    const GroupMember& member = members_.at(old);
    gaining_.insert(member.group);
    Ids components;
    for (Int k = 0; k < member.axis.count; ++k) {
      components.push_back(out_.make(
          Node{Op::parameter, node.type, true, slot_of(old, k), {node.operands[0], out_.early_copy(member.size)}}));
    }
    return stacked(old, out_.mapped(ir::Variable(graph_, old).extent()), out_.tuple({}), std::move(components));
  }

  Ids components_of(Id array, const GroupMember& member) {
    const ComponentAxis axis = axis_of(member);
    const auto split = splits_.find(array);
    if (split != splits_.end() && split->second.axis.count == axis.count && split->second.axis.stride == axis.stride)
      return split->second.components;
    if (!out_.graph().is_closed(array)) losing_.insert(member.group);
    Ids components;
    for (Int k = 0; k < axis.count; ++k) {
      const Id binder = out_.binder(), size = out_.early_copy(member.size);
      const Id value = out_.read(array, axis.position(out_, {out_.integer(k), out_.index(binder, size)}));
      components.push_back(
          out_.array_result(out_.generate(size, out_.lambda(binder, Ids{value}), out_.tuple({})), out_[array].type, 0));
    }
    return components;
  }

  Id with_split_state(Id old, Node node) {
    const ir::Loop loop(out_.graph(), node);
    Ids first = to_ids(loop.first()), next = to_ids(loop.next());
    const Id binder = loop.binder(), test = loop.test();
    for (const auto& [id, member] : members_) {
      if (!is_state_of(id, ir::Loop(graph_, old).binder())) continue;
      for (Ids* const values : {&first, &next}) {
        const Ids components = components_of((*values)[slot_of(id, 0)], member);
        (*values)[slot_of(id, 0)] = components[0];
        append(*values, std::span(components).subspan(1));
      }
    }
    next.insert(next.begin(), test);
    node.operands[ir::Loop::first_at] = out_.tuple(std::move(first));
    node.operands[ir::Loop::body_at] = out_.lambda(binder, next);
    return out_.make(std::move(node));
  }

  Id split_result(Id old, const Node& node) {
    const Id owner = ir::Result(graph_, old).owner(), made = out_.mapped(owner);
    Ids components;
    if (members_.contains(owner)) {
      for (const Id part : Ids(out_[made].operands)) components.push_back(out_.array_result(part, node.type, node.imm));
      return stacked(owner, out_.mapped(ir::Generate(graph_, owner).size()), out_.mapped(ir::checks_of(graph_[owner])),
                     std::move(components));
    }
    if (graph_[owner].op != Op::loop) return out_.copy_through_tuples(old);
    for (const auto& [id, member] : members_) {
      if (!is_state_of(id, ir::Loop(graph_, owner).binder()) || slot_of(id, 0) != node.imm) continue;
      for (Int k = 0; k < member.axis.count; ++k)
        components.push_back(out_.array_result(made, node.type, slot_of(id, k)));
      return stacked(id, out_.mapped(ir::Variable(graph_, id).extent()), out_.mapped(ir::checks_of(graph_[owner])),
                     std::move(components));
    }
    return out_.make(node);
  }

  const Graph& graph_;
  const Members& members_;
  Rewriter out_;
  std::unordered_map<Id, Split> splits_;   ///< By the new array that is whole.
  std::map<Id, std::size_t> slot_counts_;  ///< By the old binder of a loop.
  std::set<Id> gaining_, losing_, resolved_groups_;
};

}  // namespace

Module split_components(const Module& module, const Settings& settings) {
  constexpr Int most_arrays = 4096;
  constexpr int most_attempts = 3;
  // Taking a loop's state apart and putting it together needs room for a second copy.
  if (!settings.fuse || settings.has_memory_limit) return module;
  Module extended = module;
  Builder builder(extended.graph);
  ComponentGroups groups = find_component_groups(builder, extended.roots());
  Members& members = groups.members;
  Int arrays = 0;
  for (const auto& [id, member] : members) arrays += member.axis.count;
  for (int attempt = 0; attempt < most_attempts && !members.empty() && arrays <= most_arrays; ++attempt) {
    ComponentSplitter splitter(extended, members);
    const Module result = splitter.run();
    const std::set<Id> unprofitable = splitter.unprofitable(result, groups.sparse);
    if (unprofitable.empty()) return prune_leaves(result, settings);
    std::erase_if(members, [&](const auto& member) { return unprofitable.contains(member.second.group); });
  }
  return module;
}

}  // namespace accel::passes
