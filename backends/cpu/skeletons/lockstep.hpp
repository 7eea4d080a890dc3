// Runs the scalar loops of several elements side by side. Clang vectorises only innermost loops, so each round of the
// user's loop becomes a loop over the lanes, with the state in arrays and a mask of the lanes that are still going.
#pragma once

#include <optional>
#include <string>

#include "cpu/skeletons/motion.hpp"
#include "ir/builder.hpp"

namespace accel::cpu {

struct Lockstep {
  int lanes = 0;     ///< The most that a run, `begin` to `end`, may have.
  std::string text;  ///< Runs all the loops, noting faults in `all`.
};

/// Adds the loops' results to `names`. Nothing if `roots` have no loop, or loops that are better left scalar.
std::optional<Lockstep> write_lockstep(const ir::Kernel& kernel, ir::Builder& builder, const ir::Ids& roots,
                                       const Motions& motions, codegen::Names& names);

}  // namespace accel::cpu
