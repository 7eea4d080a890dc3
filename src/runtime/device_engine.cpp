// One run from its start to its pending results.
#include "runtime/device_engine.hpp"

#include <accel/error.hpp>
#include <algorithm>

#include "analysis/host_values.hpp"
#include "analysis/nesting.hpp"
#include "ir/float_mode.hpp"
#include "runtime/borrowing.hpp"
#include "runtime/executor.hpp"
#include "runtime/plan_family.hpp"

namespace accel::runtime {
namespace {

using detail::ArrayData;
using detail::ArrayHandle;
using detail::Wait;

std::vector<Int> evaluate_shape(const ir::Output& output, HostValues& values) {
  std::vector<Int> extents;
  extents.reserve(output.extents.size());
  for (const ir::Id extent : output.extents) extents.push_back(values.integer(extent));
  values.get(output.size);
  return extents;
}

/// All that is needed to read the shapes of a run's outputs from the device later.
class LateShapes {
 public:
  LateShapes(ExecutablePtr executable, std::shared_ptr<Heap> heap, HostValues values, Executor& executor)
      : executable_(std::move(executable)), heap_(std::move(heap)), values_(std::move(values)) {
    for (const ir::Id array : executable_->plan().shape_sources) arrays_.emplace(array, executor.slot(array));
    values_.set_reader([this](ir::Id array, Int index) {
      return read_element(arrays_.at(array), *heap_, executable_->plan().graph[array].type, index);
    });
  }

  /// A check that fails for one output fails the run, so all are evaluated.
  std::vector<Int> of(std::size_t output) {
    const std::lock_guard lock(mutex_);
    for (const ir::Output& each : executable_->plan().outputs) evaluate_shape(each, values_);
    return evaluate_shape(executable_->plan().outputs[output], values_);
  }

 private:
  std::mutex mutex_;
  ExecutablePtr executable_;
  std::shared_ptr<Heap> heap_;
  HostValues values_;
  std::unordered_map<ir::Id, Slot> arrays_;
};

std::vector<CompletionPtr> runs_that_may_fail(const ir::Bindings& bindings) {
  std::vector<CompletionPtr> runs;
  for (const ArrayHandle& array : bindings.arrays) {
    const CompletionPtr& run = array->completion();
    if (run && run->may_fail() && (runs.empty() || runs.back() != run)) runs.push_back(run);
  }
  return runs;
}

std::vector<ArrayData::Leaf> store_leaves(const ir::Graph& graph, const ir::Output& output, Executor& executor,
                                          const std::shared_ptr<Heap>& heap) {
  std::vector<ArrayData::Leaf> leaves;
  leaves.reserve(output.leaves.size());
  for (const ir::Id leaf : output.leaves) {
    Slot& slot = executor.slot(leaf);
    if (!slot.storage) slot.storage = Storage::in_heap(heap, std::move(slot.buffer));
    leaves.push_back({graph[leaf].type, slot.storage});
  }
  return leaves;
}

/// Whether the result can be written straight into the destination, which is left alone if its shape is another.
bool can_place(const plan::Plan& plan, const Destination& destination, HostValues& values) {
  const ir::Output& output = plan.outputs[0];
  const std::span<const Int> wanted = destination.array->extents();
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    const ir::Id extent = output.extents[axis];
    if (!analysis::is_known_at_start(plan.graph, extent) || values.integer(extent) != wanted[axis]) return false;
  }
  return destination.storage()->loan()->is_aligned &&
         std::ranges::all_of(destination.aliases, [&](std::size_t input) { return plan.may_overwrite[input]; });
}

}  // namespace

class DeviceEngine::Planned final : public Loaded {
 public:
  Planned(DeviceEngine& engine, std::shared_ptr<const ir::Program> program, passes::Settings settings)
      : engine_(engine), plans_(std::move(program), std::move(settings), *engine.device_) {}

  [[nodiscard]] const ir::Program& program() const override { return plans_.program(); }

  [[nodiscard]] std::vector<ArrayHandle> run(const ir::Bindings& bindings, const Options& options, Wait wait,
                                             const Destination* destination) const override {
    std::vector<CompletionPtr> upstream = runs_that_may_fail(bindings);
    ExecutablePtr executable = plans_.plan_for(bindings.scalars, {});
    HostValues values(executable->plan().graph, bindings.scalars, bindings.sites);
    for (passes::Choices choices; revise(choices, executable->plan(), values);) {
      executable = plans_.plan_for(bindings.scalars, choices);
      values = HostValues(executable->plan().graph, bindings.scalars, bindings.sites);
    }
    check_shapes(*executable, values, upstream);
    return execute(executable, values, bindings, std::move(upstream), options, wait, destination);
  }

 private:
  static void check_shapes(const Executable& executable, HostValues& values, std::span<const CompletionPtr> upstream) {
    try {
      executable.check(values);
    } catch (const Error&) {
      for (const CompletionPtr& earlier : upstream) earlier->wait();
      throw;
    }
  }

  std::vector<ArrayHandle> execute(const ExecutablePtr& executable, HostValues& values, const ir::Bindings& bindings,
                                   std::vector<CompletionPtr> upstream, const Options& options, Wait wait,
                                   const Destination* destination) const {
    const plan::Plan& plan = executable->plan();
    executable->warm_up(values);
    Executor executor(*executable, *engine_.device_, engine_.heap(), bindings, values, options.memory_limit, upstream);
    const bool is_late = wait == Wait::no && !plan.shape_sources.empty();
    std::vector<std::vector<Int>> shapes;
    shapes.reserve(plan.outputs.size());
    try {
      if (destination != nullptr && engine_.device_->ranks() == nullptr && can_place(plan, *destination, values)) {
        executor.place(plan.outputs[0].leaves[0], destination->storage());
      }
      executor.execute();
      if (is_late) {
        for (const ir::Id array : plan.shape_sources) executor.detach(array);
      }
      for (const ir::Output& output : plan.outputs) {
        for (const ir::Id leaf : output.leaves) executor.detach(leaf);
        shapes.push_back(is_late ? std::vector<Int>(output.extents.size()) : evaluate_shape(output, values));
      }
    } catch (const BackendError&) {
      throw;
    } catch (const Error&) {
      executor.synchronise();  // A kernel may have failed before the host did.
      throw;
    }

    const auto late =
        is_late ? std::make_shared<LateShapes>(executable, engine_.heap(), std::move(values), executor) : nullptr;
    CompletionPtr completion;
    if (wait == Wait::yes) {
      executor.synchronise();
    } else {
      Completion::Raise raise;
      if (plan.can_fault) {
        raise = [executable, sites = bindings.sites, scalars = bindings.scalars,
                 log = std::move(executor.round_log())](const FaultRecord& fault) {
          HostValues known(executable->plan().graph, scalars, sites);
          const ir::DefaultFloatMode mode;
          executable->raise(fault, *sites, log, known);
        };
      }
      completion = std::make_shared<Completion>(executor.finish(), std::move(raise), std::move(upstream));
      if (completion->may_fail()) engine_.in_flight_.add(completion);
    }

    std::vector<ArrayHandle> results;
    results.reserve(shapes.size());
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      ArrayData::LateExtents extents;
      if (late) extents = [late, k] { return late->of(k); };
      results.push_back(std::make_shared<ArrayData>(std::move(shapes[k]),
                                                    store_leaves(plan.graph, plan.outputs[k], executor, engine_.heap()),
                                                    completion, std::move(extents)));
    }
    return results;
  }

  DeviceEngine& engine_;
  PlanFamily plans_;
};

std::shared_ptr<const Loaded> DeviceEngine::load(ir::Program program, const ir::Bindings& bindings,
                                                 const Options& options) {
  const auto make = [&](std::shared_ptr<const ir::Program> kept, passes::Settings settings) {
    analysis::check_nesting(*kept, *bindings.sites);
    return std::make_shared<const Planned>(*this, std::move(kept), std::move(settings));
  };
  return plans_.find_or_make(std::move(program), bindings, options, make);
}

}  // namespace accel::runtime
