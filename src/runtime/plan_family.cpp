// Some facts are known only in a run, and decide how reads can be fused and vectorised: along which axes an argument is
// broadcast, which of its axes hold a few components, and which checks cannot fail. The first sets of such facts get
// plans of their own; the last assumes none.
#include "runtime/plan_family.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/log.hpp"

namespace accel::runtime {
namespace {

constexpr std::size_t most_special_plans = 2;
constexpr std::size_t most_lists_of_large_updates = 3;

/// The arguments that a `select` of an index tests for being 1.
std::vector<std::size_t> find_broadcast_extents(const ir::Graph& graph) {
  std::set<std::size_t> positions;
  for (ir::Id id = 0; id < graph.size(); ++id) {
    const auto select = ir::match<ir::Select>(graph, id);
    if (!select || graph.integer(select->if_true()) != 0) continue;
    const ir::Node& test = graph[select->condition()];
    if (test.op == ir::Op::equal && graph[test.left()].op == ir::Op::argument && graph.integer(test.right()) == 1)
      positions.insert(ir::Argument(graph, test.left()).position());
  }
  return {positions.begin(), positions.end()};
}

}  // namespace

void adapt_to(const Device& device, passes::Settings& settings) {
  settings.fused_multiply_add = settings.fused_multiply_add && device.has_fma();
  settings.has_register_tiles = device.has_register_tiles();
  settings.has_few_threads = device.uses_host_memory();
  // A band of rows could span two ranks.
  if (device.ranks() != nullptr) settings.choices.fuse_columns = false;
  settings.has_tensor_tiles = device.has_tensor_tiles();
  settings.has_blas = [&device](ir::Type type) { return device.has_blas(type); };
}

bool revise(passes::Choices& choices, const plan::Plan& plan, HostValues& values) {
  bool is_revised = false;
  for (const auto& [condition, choice, update, product] : plan.preconditions) {
    if (values.get(condition) != 0) continue;
    // The other conditions are in terms of what was assumed.
    if (choice == passes::Choice::shapes) {
      choices = {.assumes_shapes = false};
      return true;
    }
    if (choice == passes::Choice::fused_rows) {
      is_revised = std::exchange(choices.fuse_rows, false) || is_revised;
    } else if (choice == passes::Choice::fused_columns) {
      is_revised = std::exchange(choices.fuse_columns, false) || is_revised;
    } else if (choice == passes::Choice::thin_product) {
      is_revised = choices.large_products.insert(product).second || is_revised;
    } else if (const auto place = std::ranges::lower_bound(choices.large_updates, update);
               place == choices.large_updates.end() || *place != update) {
      choices.large_updates.insert(place, update);
      is_revised = true;
    }
  }
  return is_revised;
}

PlanFamily::PlanFamily(std::shared_ptr<const ir::Program> program, passes::Settings settings, Device& device)
    : program_(std::move(program)),
      settings_(std::move(settings)),
      device_(device),
      broadcast_extents_(find_broadcast_extents(program_->graph)),
      short_extents_(program_->graph, settings_.input_shapes),
      prover_(program_->graph),
      only_(broadcast_extents_.empty() && !short_extents_.are_possible() && !prover_.has_checks() ? make({}, {})
                                                                                                  : nullptr) {}

ExecutablePtr PlanFamily::plan_for(std::span<const ir::Bits> scalars, passes::Choices choices) const {
  if (only_ && choices == passes::Choices{}) return only_;
  Assumptions facts{{}, prover_.true_conditions(scalars), short_extents_.of(scalars)};
  for (const std::size_t position : broadcast_extents_) facts.ones.push_back(scalars[position] == 1);

  const std::lock_guard lock(mutex_);
  const std::size_t chosen = choose(std::move(facts));
  // In place, a large update is only slower.
  if (!choices.large_updates.empty() && large_updates_.size() < most_lists_of_large_updates)
    large_updates_.insert(choices.large_updates);
  if (!large_updates_.contains(choices.large_updates)) choices.large_updates.clear();
  ExecutablePtr& plan = plans_[{chosen, choices}];
  if (!plan) plan = make(assumptions_[chosen], choices);
  return plan;
}

std::size_t PlanFamily::choose(Assumptions facts) const {
  const bool has_room = assumptions_.size() < most_special_plans;
  const auto same = std::find(assumptions_.begin(), assumptions_.end(), facts);
  if (same != assumptions_.end()) return static_cast<std::size_t>(same - assumptions_.begin());
  for (std::size_t k = 0; !has_room && k < assumptions_.size(); ++k) {
    const Assumptions& known = assumptions_[k];
    if ((known.ones.empty() || known.ones == facts.ones) &&
        std::ranges::includes(facts.short_extents, known.short_extents) &&
        std::includes(facts.true_conditions.begin(), facts.true_conditions.end(), known.true_conditions.begin(),
                      known.true_conditions.end())) {
      return k;
    }
  }
  assumptions_.push_back(has_room ? std::move(facts) : Assumptions{});
  return assumptions_.size() - 1;
}

ExecutablePtr PlanFamily::make(const Assumptions& assumptions, const passes::Choices& choices) const {
  passes::Settings settings = settings_;
  settings.choices = choices;
  adapt_to(device_, settings);
  settings.true_conditions = assumptions.true_conditions;
  for (std::size_t k = 0; k < assumptions.ones.size(); ++k) {
    if (assumptions.ones[k]) {
      settings.baked[broadcast_extents_[k]] = 1;
    } else {
      settings.never_one.push_back(broadcast_extents_[k]);
    }
  }
  for (const auto& [position, extent] : assumptions.short_extents) settings.baked[position] = extent;
  auto executable = std::make_shared<const Executable>(plan::make_plan(*program_, settings), device_);
  if (logs(Topic::ir)) log(Topic::ir, plan::to_text(executable->plan()));
  return executable;
}

}  // namespace accel::runtime
