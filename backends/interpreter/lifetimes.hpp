// Tells when a node's value will not be asked for again, so that arrays are freed at their last use.
#pragma once

#include <span>
#include <vector>

#include "interpreter/analysis.hpp"

namespace accel::interpreter {

/// A node holds its operands until it has been computed for good, or until nothing holds the node itself. The nodes of
/// an array loop's body start afresh in each round, and what they use from outside is held by the loop's lambda.
class Lifetimes {
 public:
  Lifetimes(const ir::Program& program, const std::vector<Facts>& facts);

  /// Lets go of the operands of `id`. Returns the nodes that die of it, valid until the next call.
  std::span<const ir::Id> release_operands(ir::Id id);

  /// Starts a round of the loop with this binder. Returns the nodes of its body.
  std::span<const ir::Id> renew(ir::Id binder);

 private:
  struct Life {
    ir::Ids holds;
    ir::Ids body;  ///< Of a loop's binder.
    std::size_t holders = 0;
    std::size_t holders_left = 0;
    bool released = false;
  };

  void let_go(ir::Id id);

  std::vector<Life> lives_;
  ir::Ids dead_;
};

}  // namespace accel::interpreter
