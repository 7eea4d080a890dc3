// The passes from module to module. pipeline.cpp lists the order that they run in.
#pragma once

#include "passes/module.hpp"
#include "passes/settings.hpp"

namespace accel::passes {

/// Runs all of those below.
Module run_passes(const ir::Program& program, const Settings& settings);

/// Compiles in the baked numbers, drops the checks that are off or cannot fail, fuses multiply-adds, and shares and
/// simplifies all the rest.
Module specialise(const ir::Program& program, const Settings& settings);

/// Takes the extents that a loop or a branch never changes out of its state.
Module hoist_invariant_shapes(const Module& module, const Settings& settings);

/// Moves each shape check that needs no data out of the extent that carries it, where fusion could lose it, and makes
/// extents that the whole program requires to be equal into one node.
Module lift_checks(const Module& module, const Settings& settings);

/// Rewrites a permute of few elements so that it needs no pass over its defaults.
Module shrink_permutes(const Module& module, const Settings& settings);

/// Rewrites an overwriting permute so that the last element to reach a target wins whole, where one store cannot write
/// it or where the winner must be the interpreter's.
Module order_overwrites(const Module& module, const Settings& settings);

/// Has a permute keep its sums and products of `float`s as `double`s, and round each bin once.
Module widen_permutes(const Module& module, const Settings& settings);
/// Whether that pass changes a long permute, which has a combiner.
bool has_wide_leaf(Builder& builder, const ir::Permute& permute);

/// Turns each scalar loop that only accumulates integers into a fold, and drops the seeds that change no fold.
Module loops_into_folds(const Module& module, const Settings& settings);

/// Computes a map over the survivors of a filter within that filter.
Module map_into_filter(const Module& module, const Settings& settings);

/// Replaces a filter whose survivors are only folded or counted by folds that skip the other elements.
Module filter_into_fold(const Module& module, const Settings& settings);

/// Drops each leaf that no result depends on.
Module prune_leaves(const Module& module, const Settings& settings);

/// Marks as `Storage::guarded` a copy of the element-wise work that can fail and that a `select` guards.
Module separate_guarded_work(const Module& module, const Settings& settings);

/// Inlines the arrays that are built inside functions of elements. Each fold that can be spread over threads is left
/// as the only `reduce` of a `generate`, as `FoldKind::parallel`.
Module unnest(const Module& module, const Settings& settings);

/// Rewrites index arithmetic that clamps, wraps, mirrors or ravels to the IR's operations for that, and drops the
/// bounds checks that hold for all extents.
Module canonicalise_indices(const Module& module, const Settings& settings);

/// Makes an array for each position of a short axis, where arrays are stacked along that and taken apart again.
Module split_components(const Module& module, const Settings& settings);

/// Replaces an `any` of elements that are all false by false.
Module drop_empty_searches(const Module& module, const Settings& settings);

/// Makes one `generate` of short folds that fold each other's results, as in pooling.
Module merge_short_folds(const Module& module, const Settings& settings);

/// Turns each large contraction into a `matmul` or marks it as `FoldKind::tiled`, and gives each `matmul` the strides
/// of the arrays that its operands are views of. Jams the scalar loops that are contractions.
Module route_products(const Module& module, const Settings& settings);

/// Turns the other folds into scalar loops.
Module sequentialise_folds(const Module& module, const Settings& settings);

/// Has a kernel compute the test of each array loop that depends on data.
Module store_loop_tests(const Module& module, const Settings& settings);

/// Stores the single elements that a loop reads of its first state, or that place an update in their own array.
Module save_overwritten_elements(const Module& module, const Settings& settings);

/// Stores the elements and lines of an array that are needed along with the result of one of `copied_updates`.
Module save_old_lines(const Module& module, const Settings& settings);

/// Computes a loop's test, if it is a little scalar code, at the end of the round before.
Module rotate_loops(const Module& module, const Settings& settings);

/// Has a kernel compute any extent or condition that the host cannot.
Module offload_host_values(const Module& module, const Settings& settings);

}  // namespace accel::passes
