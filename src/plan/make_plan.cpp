// From a traced program to a verified plan.
#include <accel/error.hpp>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/host_values.hpp"
#include "ir/verify.hpp"
#include "passes/passes.hpp"
#include "plan/plan_memory.hpp"
#include "plan/planner.hpp"

namespace accel::plan {
namespace {

/// A step may use only what an earlier one has made, and nothing is made twice.
void verify_steps(const Graph& graph, const Block& block) {
  std::unordered_set<Id> made;
  const auto refuse = [](const char* fault, Id array) {
    throw ProgramError(std::string("internal error: a plan ") + fault + " %" + std::to_string(array));
  };
  for (const Step& step : block.steps) {
    for (const Id used : step.uses) {
      if (graph[used].op == Op::result && !made.contains(used)) refuse("uses, before it is made,", used);
    }
    for (const Id defined : step.defines) {
      if (!made.insert(defined).second) refuse("twice makes", defined);
    }
  }
}

Ids shape_sources_of(const Plan& plan) {
  Ids shapes;
  for (const ir::Output& output : plan.outputs) {
    append(shapes, output.extents);
    shapes.push_back(output.size);
  }
  Ids sources = analysis::host_dependencies(plan.graph, shapes);
  std::erase_if(sources, [&](Id id) { return !plan.graph[id].is_array; });
  return sources;
}

std::size_t count_inputs(const Graph& graph) {
  std::size_t count = 0;
  for (Id id = 0; id < graph.size(); ++id) count += graph[id].op == Op::input ? 1 : 0;
  return count;
}

/// Adds the updates that start with a copy because a later step reads the old array.
void find_copied_updates(const Plan& plan, const Block& block, std::set<Id>& found) {
  std::unordered_set<Id> read_later;
  for (auto step = block.steps.rbegin(); step != block.steps.rend(); ++step) {
    if (const auto* loop = std::get_if<LoopStep>(&step->action)) {
      find_copied_updates(plan, loop->body, found);
    } else if (const auto* branch = std::get_if<BranchStep>(&step->action)) {
      for (const Block* side : {&branch->chosen, &branch->otherwise}) find_copied_updates(plan, *side, found);
    } else if (const auto* launch = std::get_if<LaunchStep>(&step->action);
               launch != nullptr && copies_defaults(plan, *launch)) {
      if (std::ranges::any_of(launch->inputs, [&](Id input) { return read_later.contains(input); }))
        found.insert(step->origin);
    }
    read_later.insert(step->uses.begin(), step->uses.end());
  }
}

/// Saving what is read of an old array costs a launch, so it is done only where that spares a copy.
Plan plan_with_fewest_copies(const ir::Program& program, passes::Settings settings) {
  Plan plan = plan_module(passes::run_passes(program, settings), settings);
  std::set<Id> copied, left;
  find_copied_updates(plan, plan.main, copied);
  // Each takes a walk through the program.
  constexpr std::size_t most_updates = 64;
  if (copied.empty() || copied.size() > most_updates || !settings.fuse) return plan;
  settings.copied_updates = copied;
  Plan other = plan_module(passes::run_passes(program, settings), settings);
  find_copied_updates(other, other.main, left);
  return left.size() < copied.size() ? std::move(other) : std::move(plan);
}

}  // namespace

Plan make_plan(const ir::Program& program, const passes::Settings& settings) {
  Plan plan = plan_with_fewest_copies(program, settings);
  plan.shape_sources = shape_sources_of(plan);
  plan.may_overwrite = find_overwritable_inputs(plan, count_inputs(program.graph));
  for (const auto& kernel : plan.kernels) ir::verify(kernel->graph);
  verify_steps(plan.graph, plan.main);
  return plan;
}

}  // namespace accel::plan
