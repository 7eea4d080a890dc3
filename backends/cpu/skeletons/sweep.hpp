// Writes a function that runs scalar code for n neighbouring lanes, as loops that Clang vectorises.
#pragma once

#include <string>

#include "codegen/scalar.hpp"
#include "codegen/scopes.hpp"
#include "cpu/skeletons/motion.hpp"
#include "ir/builder.hpp"

namespace accel::cpu {

/// `void name(parameters, i64 n, Record::Columns out)`. Texts may use the parameters, and those of `columns` the lane
/// `i`.
struct Sweep {
  std::string name;
  std::string parameters = "i64 first";
  std::string setup;  ///< Statements that come first.
  ir::Id lane = ir::no_id;
  std::string start = "first";  ///< The value of `lane` where `i` is 0.
  std::string step;             ///< Empty for 1.
  codegen::Names fixed, columns;
  ir::Ids values;
  std::string record = "Result";
  std::string order = "first";  ///< Ranks the faults of different calls.
  /// If given, takes the place of `out`: a statement that uses the values as r0, r1... and runs for each lane in turn.
  std::string consume;
  /// Has no `out`, and gives the values' total by `combine` and `identity`, in any order.
  bool totals = false;
  bool is_always_long = false;  ///< So that two vectors a round would seldom leave much to scalar code.
  bool is_often_short = false;  ///< So that a call would cost much beside the work.
};

/// `builder` adds to the graph of `kernel`. `function` is as `Fault` has it.
std::string write_sweep(const ir::Kernel& kernel, ir::Builder& builder, const Sweep& sweep, int function);

struct Survey {
  Int cost = 1;  ///< Roughly, in simple operations.
  bool has_fault = false, has_loop = false;
};

Survey survey(const ir::Graph& graph, const ir::Ids& roots);

/// Whether `scope` runs, given that the block around it runs where `mask` holds. For both, `no_id` is always.
ir::Id guard_of(ir::Builder& builder, const codegen::Scopes& scopes, codegen::ScopeId scope, ir::Id mask = ir::no_id);

/// The same values where `condition` holds, and safe to compute where it does not.
ir::Ids only_where(ir::Builder& builder, ir::Id condition, ir::Ids values);

}  // namespace accel::cpu
