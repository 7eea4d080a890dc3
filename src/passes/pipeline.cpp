// The passes, in order.
#include <algorithm>
#include <vector>

#include "ir/verify.hpp"
#include "passes/passes.hpp"

namespace accel::passes {
namespace {

struct Stage {
  Module (*pass)(const Module&, const Settings&);
  std::vector<Op> subjects{};  ///< If it has any, it is skipped for a module with no node of those operations.
};

}  // namespace

Module run_passes(const ir::Program& program, const Settings& settings) {
  const std::vector<Stage> pipeline{
      {hoist_invariant_shapes, {Op::loop, Op::branch}},
      {lift_checks},
      {shrink_permutes, {Op::permute}},
      {order_overwrites, {Op::permute}},
      {widen_permutes, {Op::permute}},
      {loops_into_folds, {Op::iterate, Op::reduce}},
      {map_into_filter, {Op::filter}},
      {filter_into_fold, {Op::filter}},
      {prune_leaves},
      {separate_guarded_work},
      {unnest},
      {canonicalise_indices},
      {split_components, {Op::select, Op::loop}},
      {drop_empty_searches, {Op::reduce}},
      {merge_short_folds, {Op::reduce}},
      {route_products, {Op::reduce, Op::call, Op::iterate}},
      {sequentialise_folds, {Op::reduce}},
      {save_overwritten_elements},
      {save_old_lines},
      {store_loop_tests, {Op::loop}},
      {rotate_loops, {Op::loop}},
      {offload_host_values},
  };
  ir::verify(program.graph);
  Module module = specialise(program, settings);
  for (const auto& [pass, subjects] : pipeline) {
    const auto occurs = [&](Op op) { return ir::has_node(module.graph, op); };
    if (subjects.empty() || std::ranges::any_of(subjects, occurs)) module = pass(module, settings);
  }
  return module;
}

}  // namespace accel::passes
