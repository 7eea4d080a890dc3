// Running traced programs and compiled functions on any engine.
#include <accel/error.hpp>

#include "runtime/array_data.hpp"
#include "runtime/engine.hpp"
#include "runtime/environment.hpp"

namespace accel::detail {
namespace {

Options effective_options(const Backend& backend) {
  static const bool always_check = runtime::environment_flag("ACCEL_CHECK");
  Options options = backend.options();
  options.check = options.check || always_check;
  return options;
}

/// To be called while the run's error is being handled.
std::vector<ArrayHandle> failed_results(const ir::Program& program) {
  const auto failure = std::make_shared<runtime::Completion>(std::current_exception());
  std::vector<ArrayHandle> results;
  for (const ir::Output& output : program.outputs) {
    std::vector<ArrayData::Leaf> leaves;
    leaves.reserve(output.leaves.size());
    for (const ir::Id leaf : output.leaves) leaves.push_back({program.graph[leaf].type, nullptr});
    const auto never_asked = [] { return std::vector<Int>{}; };
    results.push_back(
        std::make_shared<ArrayData>(std::vector<Int>(output.extents.size()), std::move(leaves), failure, never_asked));
  }
  return results;
}

std::vector<ArrayHandle> run_loaded(const Engine& engine, const runtime::Loaded& loaded, const ir::Bindings& bindings,
                                    const Options& options, Wait wait) {
  bool inputs_are_sound = false;
  try {
    for (const ArrayHandle& array : bindings.arrays) array->throw_if_failed();
    inputs_are_sound = true;
    std::vector<ArrayHandle> results = loaded.run(bindings, options, options.check ? Wait::yes : wait);
    if (options.check) engine.check(loaded.program(), bindings, results, options);
    return results;
  } catch (const Error& error) {
    // An error in the data reaches a caller of `enqueue` at the wait, even where a backend meets it at once.
    const bool is_of_call = dynamic_cast<const BackendError*>(&error) != nullptr ||
                            dynamic_cast<const OutOfMemory*>(&error) != nullptr ||
                            dynamic_cast<const ProgramError*>(&error) != nullptr;
    if (wait == Wait::yes || (is_of_call && inputs_are_sound)) throw;
    return failed_results(loaded.program());
  }
}

}  // namespace

class TracedFunction {
 public:
  TracedFunction(Backend backend, ir::Imported imported)
      : backend_(std::move(backend)), options_(effective_options(backend_)), bindings_(std::move(imported.bindings)) {
    for (const ir::Id id : imported.placeholders) {
      positions_.push_back(id == ir::no_id ? unused : imported.program.graph[id].imm);
    }
    loaded_ = BackendAccess::engine(backend_).load(std::move(imported.program), bindings_, options_);
  }

  [[nodiscard]] std::vector<ArrayHandle> call(std::span<const ArrayHandle> arrays, std::span<const Bits> scalars,
                                              Wait wait) const {
    ir::Bindings bindings = bindings_;
    bindings.arrays.insert(bindings.arrays.end(), arrays.begin(), arrays.end());
    auto position = positions_.begin();
    const auto bind = [&](auto& values, auto value) {
      if (const std::size_t at = *position++; at != unused) values[at] = std::move(value);
    };
    for (const ArrayHandle& array : arrays) {
      for (const Int extent : array->extents_or_zeros()) bind(bindings.scalars, static_cast<Bits>(extent));
      for (std::size_t k = 0; k < array->leaves().size(); ++k) bind(bindings.inputs, ir::InputLeaf{array, k});
    }
    for (const Bits scalar : scalars) bind(bindings.scalars, scalar);
    return run_loaded(BackendAccess::engine(backend_), *loaded_, bindings, options_, wait);
  }

 private:
  static constexpr std::size_t unused = ~std::size_t{0};

  Backend backend_;
  Options options_;
  ir::Bindings bindings_;
  /// Among the scalars or the inputs: of each array's extents and leaves, then of the scalars.
  std::vector<std::size_t> positions_;
  std::shared_ptr<const runtime::Loaded> loaded_;
};

std::vector<ArrayHandle> run_terms(const Backend& backend, std::span<const ArrayTerm> results, Wait wait) {
  Engine& engine = BackendAccess::engine(backend);
  const Options options = effective_options(backend);
  ir::Imported imported = ir::import_terms(results);
  const auto loaded = engine.load(std::move(imported.program), imported.bindings, options);
  return run_loaded(engine, *loaded, imported.bindings, options, wait);
}

std::shared_ptr<const TracedFunction> trace_function(const Backend& backend, std::span<const ArrayTerm> arrays,
                                                     std::span<const Term> scalars,
                                                     std::span<const ArrayTerm> results) {
  std::vector<Term> placeholders;
  for (const ArrayTerm& array : arrays) {
    placeholders.insert(placeholders.end(), array.extents.begin(), array.extents.end());
    placeholders.insert(placeholders.end(), array.leaves.begin(), array.leaves.end());
  }
  placeholders.insert(placeholders.end(), scalars.begin(), scalars.end());
  return std::make_shared<const TracedFunction>(backend, ir::import_terms(results, placeholders));
}

std::vector<ArrayHandle> call_function(const TracedFunction& function, std::span<const ArrayHandle> arrays,
                                       std::span<const Bits> scalars, Wait wait) {
  return function.call(arrays, scalars, wait);
}

}  // namespace accel::detail
