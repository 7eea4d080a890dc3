// How each value of some scalar code changes from one lane of a vector to the next.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "codegen/scalar.hpp"

namespace accel::cpu {

enum class Motion : std::uint8_t { still, forward, backward, irregular };

/// The lanes are cut into runs, within which an index that moves forward stays in one row. Its row is then still and
/// its column moves forward, with no division.
class Motions {
 public:
  /// `lane` moves as `step` says, the keys of `columns` are irregular, and the skeleton's other variables are still.
  Motions(const ir::Graph& graph, const ir::Ids& roots, ir::Id lane, const codegen::Names& columns = {},
          Motion step = Motion::forward);

  [[nodiscard]] Motion of(ir::Id id) const;
  [[nodiscard]] bool is_still(ir::Id id) const { return of(id) == Motion::still; }
  /// For one of the variables of an `iterate`. All move if the lanes may leave the loop at different times.
  [[nodiscard]] bool is_still(ir::Id loop, std::size_t slot) const;

  /// The code's nodes, operands first.
  [[nodiscard]] const ir::Ids& nodes() const { return nodes_; }
  /// Each `row_of`, `column_of` and boundary rule that ends a run where it stops following its index.
  [[nodiscard]] const ir::Ids& splits() const { return splits_; }
  /// The reads that no single load can make for a vector.
  [[nodiscard]] ir::Ids scattered_reads() const;

 private:
  [[nodiscard]] bool is_split(const ir::Node& node) const;
  [[nodiscard]] Motion derive(const ir::Node& node) const;

  const ir::Graph* graph_;
  ir::Ids nodes_, splits_;
  std::unordered_map<ir::Id, Motion> motions_;
  std::unordered_map<ir::Id, ir::Id> loop_of_binder_;
  std::unordered_map<ir::Id, bool> harmless_;
};

}  // namespace accel::cpu
