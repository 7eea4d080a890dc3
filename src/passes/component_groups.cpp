// Each member hands its axis on to the arrays that it reads, and to the work that reads it.
#include "passes/component_groups.hpp"

#include <algorithm>
#include <set>

#include "analysis/sparse_updates.hpp"

namespace accel::passes {
namespace {

using analysis::ComponentAxis;

class GroupFinder {
 public:
  GroupFinder(Builder& builder, const Ids& roots)
      : b_(builder), graph_(builder.graph()), order_(ir::reachable(graph_, roots)) {}

  ComponentGroups find() && {
    std::vector<std::pair<Id, ComponentAxis>> stacks;
    for (const Id id : order_) {
      if (const auto axis = graph_[id].op == Op::generate ? stacked_axis(id) : std::nullopt)
        stacks.emplace_back(id, *axis);
    }
    for (const Id id : order_) {
      if (const auto axis = graph_[id].op == Op::read ? innermost_axis_taken_apart({graph_, id}) : std::nullopt)
        stacks.emplace_back(ir::Read(graph_, id).array(), *axis);
    }
    if (stacks.empty()) return {};
    sparse_ = analysis::find_sparse_updates(b_, order_);
    find_links();
    for (const auto& [stack, axis] : stacks) {
      for (add(owner_of(stack), axis, stack); !pending_.empty();) {
        const Id member = pending_.back();
        pending_.pop_back();
        spread_from(member);
      }
    }
    return {std::move(members_), std::move(sparse_)};
  }

 private:
  /// Up to so many are components even where one is treated like another, or where they are the results of a long fold.
  static constexpr Int few_components = 4;

  Id index_of(Id generate) {
    return b_.index(ir::Generate(graph_, generate).binder(), ir::Generate(graph_, generate).size());
  }

  [[nodiscard]] Ids code_of(Id generate) const {
    return ir::scalar_code(graph_, ir::Generate(graph_, generate).values());
  }

  /// The axis by which it tells its components apart, as `stack`, `concat` and `update` do.
  std::optional<ComponentAxis> stacked_axis(Id generate) {
    std::map<Id, Int> tests;
    for (const Id id : code_of(generate)) {
      const Node& test = graph_[id];
      if ((!ir::is_comparison(test.op) && test.op != Op::in_range) || !graph_.integer(test.right())) continue;
      const Node& left = graph_[test.left()];
      ++tests[left.op == Op::add && graph_.integer(left.right()) ? left.left() : test.left()];
    }
    for (const auto& [coordinate, count] : tests) {
      const auto axis = analysis::axis_of_coordinate(b_, coordinate, index_of(generate));
      if (axis && (axis->count <= few_components || count + 1 >= axis->count)) return axis;
    }
    return std::nullopt;
  }

  /// In a loop: where a read picks one of a few innermost components, or runs over them alone, as a norm does.
  [[nodiscard]] std::optional<ComponentAxis> innermost_axis_taken_apart(const ir::Read& read) {
    const auto ravel = ir::match<ir::Ravel>(graph_, read.index());
    const Int count = ravel ? graph_.integer(ravel->width()).value_or(0) : 0;
    if (count < 2 || count > few_components || graph_.is_closed(read.array())) return std::nullopt;
    const bool is_apart = graph_.integer(ravel->column()) || graph_[ravel->column()].op == Op::index;
    return is_apart ? std::optional(ComponentAxis{count, b_.integer(1)}) : std::nullopt;
  }

  void find_links() {
    std::map<std::pair<Id, std::size_t>, Id> parameters;
    for (const Id id : order_) {
      const Node& node = graph_[id];
      if (node.op == Op::parameter && node.is_array) {
        const auto [known, is_new] = parameters.try_emplace({ir::Variable(graph_, id).binder(), node.imm}, id);
        if (!is_new) twins_.insert({id, known->second});
      }
      if (node.op != Op::result || graph_[ir::producer_of(graph_, id)].op != Op::loop) continue;
      const auto parameter = parameters.find({ir::Loop(graph_, ir::producer_of(graph_, id)).binder(), node.imm});
      if (parameter != parameters.end()) states_.emplace(id, parameter->second);
    }
    for (const Id id : order_) {
      if (graph_[id].op == Op::loop) link_state(id, parameters);
      for (const Id read : graph_[id].op == Op::generate ? code_of(id) : Ids{}) {
        if (graph_[read].op == Op::read) readers_[owner_of(ir::Read(graph_, read).array())].emplace_back(id, read);
      }
    }
  }

  void link_state(Id id, const std::map<std::pair<Id, std::size_t>, Id>& parameters) {
    const ir::Loop loop(graph_, id);
    for (std::size_t slot = 0; slot < loop.first().size(); ++slot) {
      const auto parameter = parameters.find({loop.binder(), slot});
      if (parameter == parameters.end()) continue;
      for (const Id array : {loop.first()[slot], loop.next()[slot]}) {
        carried_.emplace(parameter->second, owner_of(array));
        carried_.emplace(owner_of(array), parameter->second);
      }
    }
  }

  /// What stands for an array among the members.
  [[nodiscard]] Id owner_of(Id array) const {
    if (const auto state = states_.find(array); state != states_.end()) return state->second;
    const Id work = ir::producer_of(graph_, array);
    return work == no_id ? array : work;
  }

  [[nodiscard]] Id size_of_member(Id id) const {
    if (graph_[id].op == Op::generate) return ir::Generate(graph_, id).size();
    if (graph_[id].op != Op::parameter || twins_.contains(id)) return no_id;
    const ir::Variable state(graph_, id);
    return state.extent() == no_id || graph_.depends_on(state.extent(), state.binder()) ? no_id : state.extent();
  }

  void add(Id id, const ComponentAxis& axis, Id group) {
    const Id size = members_.contains(id) || sparse_.contains(id) ? no_id : axis.size_of_one(b_, size_of_member(id));
    if (size == no_id || (graph_[id].op == Op::generate && !take_apart(id, axis, size))) return;
    members_.emplace(id, GroupMember{axis, size, group});
    pending_.push_back(id);
  }

  /// Notes the axes of what it reads. False if it has to stay whole: its first fault must be that of its first element.
  bool take_apart(Id generate, const ComponentAxis& axis, Id size) {
    if (ir::Generate(graph_, generate).storage() == ir::Storage::guarded) return false;
    const Id component = b_.variable(b_.integer(axis.count)), rest = b_.index(b_.binder(), size);
    const Id position = axis.position(b_, {component, rest});
    const Ids code = ir::scalar_code(graph_, ir::apply(b_, ir::Generate(graph_, generate).elements(), Ids{position}));
    const auto uses = [&](Id id, Id variable) {
      return ir::is_variable(graph_[variable]) && graph_.depends_on(id, ir::Variable(graph_, variable).binder());
    };
    const auto is_obstacle = [&](Id id) {
      const Op op = graph_[id].op;
      return op == Op::fault || (op == Op::reduce && axis.count > few_components) ||
             (ir::Unravel::accepts(op) && uses(id, component) && uses(id, rest));
    };
    if (std::ranges::any_of(code, is_obstacle)) return false;
    for (const Id id : code) {
      if (graph_[id].op != Op::read) continue;
      const Id source = owner_of(ir::Read(graph_, id).array()), whole = size_of_member(source);
      const Id index = ir::Read(graph_, id).index();
      if (const auto chosen = whole == no_id ? std::nullopt : analysis::axis_chosen_by(b_, component, index, whole))
        sources_[generate].emplace_back(source, *chosen);
    }
    return true;
  }

  void spread_from(Id id) {
    const GroupMember member = members_.at(id);
    for (const auto& [source, axis] : sources_[id]) add(source, axis, member.group);
    for (auto [link, end] = carried_.equal_range(id); link != end; ++link) add(link->second, member.axis, member.group);
    for (const auto& [reader, read] : readers_[id]) {
      if (members_.contains(reader)) continue;
      const Id index = ir::Read(graph_, read).index(), own = index_of(reader);
      if (index == own && size_of_member(reader) == size_of_member(id)) {
        add(reader, member.axis, member.group);
        continue;
      }
      for (const Id part : ir::scalar_code(graph_, Ids{member.axis.place(b_, index).component})) {
        if (const auto axis = analysis::axis_of_coordinate(b_, part, own)) add(reader, *axis, member.group);
      }
    }
  }

  Builder& b_;
  const Graph& graph_;
  Ids order_, pending_;
  std::set<Id> sparse_;
  std::set<Id> twins_;             ///< Parameters of one slot that spell its size differently.
  std::map<Id, Id> states_;        ///< The parameter for each result of a loop.
  std::multimap<Id, Id> carried_;  ///< Between a parameter and its first and next values, both ways.
  std::map<Id, std::vector<std::pair<Id, Id>>> readers_;  ///< Each `generate`, and its read.
  std::map<Id, std::vector<std::pair<Id, ComponentAxis>>> sources_;
  std::map<Id, GroupMember> members_;
};

}  // namespace

ComponentGroups find_component_groups(Builder& builder, const Ids& roots) { return GroupFinder(builder, roots).find(); }

}  // namespace accel::passes
