// From the users down: a node runs where any of its uses does.
#include "transform/derive/homes.hpp"

#include <algorithm>

#include "front/open_function.hpp"
#include "transform/derive/substitution.hpp"

namespace accel::derive {

Homes::Homes(Derivation& d, const Space& space, IdSpan roots) : d_(d), space_(space) {
  const auto matters = [&](Id id) {
    return ir::is_scalar_code(d.graph(), id) &&
           (d.is_varied(id) || d.contents(id).has_loop || d[id].type == Type::none);
  };
  Ids order = ir::reachable(d.graph(), roots, [&](Id id) { return matters(id) && !ir::is_variable(d[id]); });
  std::ranges::sort(order, std::greater{});
  for (const Id root : roots) use(root, always);
  for (const Id id : order) {
    if (!matters(id) || !uses_.contains(id)) continue;
    std::set<PathId> paths;
    for (const PathId path : uses_.at(id)) paths.insert(outside_lambdas(id, path));
    PathId home = homes_[id] = paths_.any_of(std::move(paths));
    pass_on(id, home);
    while (home != always && paths_[home].lambda == no_id) home = paths_[home].parent;
    if (home == always) outermost_.push_back(id);
  }
  std::ranges::reverse(outermost_);
}

bool Homes::is_checked_by_host(Id select) {
  const ir::Select choice(d_.graph(), select);
  if (!choice.is_check() || paths_.has_guard(homes_.at(select)) || OpenFunction::any_is_open()) return false;
  const auto is_host_code = [&](Id id) {
    const Op op = d_[id].op;
    return op != Op::index && (ir::kind_of(op) != ir::Kind::control || op == Op::select || op == Op::require);
  };
  Ids roots = to_ids(ir::Fault(d_.graph(), choice.if_false()).shown());
  roots.push_back(choice.condition());
  return std::ranges::all_of(
      ir::reachable(d_.graph(), roots,
                    [&](Id id) { return ir::is_scalar_code(d_.graph(), id) && d_[id].op != Op::require; }),
      is_host_code);
}

PathId Homes::side(Id select, bool chosen) {
  const ir::Select choice(d_.graph(), select);
  if (choice.if_true() == choice.if_false()) return homes_.at(select);
  const Term fault = choice.is_check() ? d_.term(choice.if_false()) : nullptr;
  Term condition = d_.term(choice.condition());
  if (is_checked_by_host(select)) {
    Term& known = host_checks_[choice.condition()];
    if (!known) {
      Term passes = condition;
      for (const Term& extent : extents_of(space_)) passes = passes | is_zero(extent);
      known = is_zero(make_term(Op::require, Type::i64, joined({passes, integer(0)}, fault->operands), *fault->site));
    }
    condition = known;
  }
  return paths_.add({homes_.at(select), condition, chosen, fault, no_id});
}

PathId Homes::enter(Id owner, Id lambda, PathId home, const Term& condition) {
  owners_[lambda] = owner;
  return paths_.add({home, condition, true, nullptr, lambda});
}

void Homes::pass_on(Id id, PathId home) {
  const Graph& graph = d_.graph();
  const auto use_all = [&](IdSpan ids, PathId path) {
    for (const Id operand : ids) use(operand, path);
  };
  if (const auto choice = ir::match<ir::Select>(graph, id)) {
    use(choice->condition(), home);
    use(choice->if_true(), side(id, true));
    if (!choice->is_check()) use(choice->if_false(), side(id, false));
  } else if (const auto fold = ir::match<ir::Reduce>(graph, id)) {
    const Term& length = d_.term(fold->length());
    // As in the passes, a fold of one length for all elements guards nothing.
    const Term any = used_by(d_, space_, {&length, 1}).empty() ? nullptr : is_positive(length);
    use_all(std::array{fold->length(), fold->seed_tuple()}, home);
    use_all(fold->values(), enter(id, fold->elements(), home, any));
    use_all(graph.results_of(fold->combiner()), enter(id, fold->combiner(), home, any));
  } else if (const auto loop = ir::match<ir::Loop>(graph, id)) {
    Substitution at_start(d_, Substitution::Reach::scalar_code);
    at_start.bind(d_.term(loop->binder()), d_.terms(loop->first()));
    use(loop->first_tuple(), home);
    use(loop->test(), enter(id, loop->body(), home, nullptr));
    use_all(loop->next(), enter(id, loop->body(), home, at_start(d_.term(loop->test()))));
  } else if (graph[id].op == Op::custom) {
    use_all(ir::Custom(graph, id).values(), home);
    use_all(ir::Custom(graph, id).inputs(), home);
  } else if (!ir::is_variable(graph[id])) {
    use_all(graph[id].operands, home);
  }
}

PathId Homes::outside_lambdas(Id id, PathId path) {
  for (;;) {
    PathId entry = path;
    while (entry != always && paths_[entry].lambda == no_id) entry = paths_[entry].parent;
    if (entry == always || d_.graph().depends_on(id, d_.graph().binder_of(paths_[entry].lambda))) return path;
    path = leave(id, path, entry);
  }
}

PathId Homes::leave(Id id, PathId path, PathId entry) {
  const PathStep& door = paths_[entry];
  const Id binder = d_.graph().binder_of(door.lambda), owner = owners_.at(door.lambda);
  const auto note_reuse = [&](Id node) {
    return reused_.insert(node).second && ir::is_scalar_code(d_.graph(), node) && d_.contents(node).has_loop &&
           d_[node].op != Op::reduce && d_[node].op != Op::iterate;
  };
  ir::reachable(d_.graph(), std::array{id}, note_reuse);

  std::vector<PathId> steps;
  for (PathId step = path; step != entry; step = paths_[step].parent) steps.push_back(step);
  PathId outside = door.condition ? paths_.side(door.parent, door.condition, true) : door.parent;
  for (; !steps.empty() && !d_.graph().depends_on(d_.id(paths_[steps.back()].condition), binder); steps.pop_back()) {
    PathStep step = paths_[steps.back()];
    step.parent = outside;
    outside = paths_.add(step);
  }
  if (std::ranges::all_of(steps, [&](PathId step) { return paths_[step].fault != nullptr; })) return outside;

  const auto fold = ir::match<ir::Reduce>(d_.graph(), owner);
  if (!fold || fold->elements() != door.lambda) {
    hides_guard_ = hides_guard_ || d_.contents(id).code_fails;
    return outside;
  }
  const auto [found, is_new] = searched_.try_emplace({path, entry});
  if (is_new) {
    const Term holds = paths_.holds(path, entry);
    const Space index{make_term(Op::index, Type::i64, {d_.term(binder), d_.term(fold->length())})};
    found->second = paths_.side(outside, fold_over(d_, index, {&holds, 1}, Op::bit_or)[0], true);
  }
  return found->second;
}

}  // namespace accel::derive
