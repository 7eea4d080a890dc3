// Says what a run would do, with the plan that its first run would get.
#include <accel/error.hpp>

#include "analysis/check_prover.hpp"
#include "analysis/host_values.hpp"
#include "analysis/nesting.hpp"
#include "ir/float_mode.hpp"
#include "plan/plan.hpp"
#include "runtime/engine.hpp"
#include "runtime/exchanges.hpp"
#include "runtime/host_values.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/plan_family.hpp"

namespace accel::detail {
namespace {

/// The scalars of a launch, if they are known at the start of the run, and it passes its checks and has work to do.
std::optional<std::vector<ir::Bits>> scalars_at_start(const plan::Plan& plan, const plan::Step& step,
                                                      runtime::HostValues& values) {
  const auto& launch = std::get<plan::LaunchStep>(step.action);
  if (!launch.is_known_at_start) return std::nullopt;
  try {
    values.get(plan.checks);
    for (const ir::Id check : step.checks) {
      if (plan.graph.is_closed(check) && !analysis::has_any(plan.graph, check, {Op::read, Op::result}))
        values.get(check);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  if (values.integer(launch.work) <= 0) return std::nullopt;
  std::vector<ir::Bits> scalars;
  for (const ir::Id scalar : launch.scalars) scalars.push_back(values.get(scalar));
  return scalars;
}

}  // namespace

Explanation explain_terms(const Backend& backend, std::span<const ArrayTerm> results, Location where) {
  const ir::DefaultFloatMode mode;
  const ir::Imported imported = ir::import_terms(results, {}, where, BackendAccess::target(backend));
  const ir::Bindings& bindings = imported.bindings;
  analysis::check_nesting(imported.program, *bindings.sites);
  passes::Settings settings = runtime::settings_for(imported.program, bindings.scalars, backend.options());
  settings.true_conditions = analysis::CheckProver(imported.program.graph).true_conditions(bindings.scalars);
  for (const auto& [position, extent] :
       analysis::ShortExtents(imported.program.graph, settings.input_shapes).of(bindings.scalars))
    settings.baked[position] = extent;
  if (const runtime::Device* device = BackendAccess::engine(backend).heap()->device())
    runtime::adapt_to(*device, settings);
  plan::Plan plan = plan::make_plan(imported.program, settings);
  runtime::HostValues values(plan.graph, bindings.scalars, bindings.sites);
  while (runtime::revise(settings.choices, plan, values)) {
    plan = plan::make_plan(imported.program, settings);
    values = runtime::HostValues(plan.graph, bindings.scalars, bindings.sites);
  }

  std::vector<std::shared_ptr<const runtime::Routine>> routines;
  std::string source;
  for (const auto& kernel : plan.kernels) {
    routines.push_back(BackendAccess::engine(backend).prepare(kernel));
    if (routines.back()) source += routines.back()->source();
  }
  std::unordered_map<const plan::Step*, std::string> exchanges;
  if (runtime::Ranks* const ranks = BackendAccess::engine(backend).heap()->ranks())
    exchanges = runtime::describe_exchanges(plan, routines, values, *ranks);
  const auto schedule_of = [&](const plan::Step& step) {
    const auto* const launch = std::get_if<plan::LaunchStep>(&step.action);
    const runtime::Routine* const routine = launch != nullptr ? routines[launch->kernel].get() : nullptr;
    const auto scalars = routine != nullptr ? scalars_at_start(plan, step, values) : std::nullopt;
    std::string text = scalars ? routine->schedule(*scalars) : std::string();
    if (exchanges.contains(&step)) text += (text.empty() ? "ranks: " : "; ranks: ") + exchanges.at(&step);
    return text;
  };
  return {plan::count_skeletons(plan), plan::to_text(plan, schedule_of, bindings.sites.get()), std::move(source),
          plan::to_dot(plan, *bindings.sites)};
}

}  // namespace accel::detail
