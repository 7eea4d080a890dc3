// How each value of some scalar code changes from one lane of a vector to the next.
#pragma once

#include <unordered_map>

#include "analysis/lane_strides.hpp"
#include "codegen/scalar.hpp"
#include "cpu/schedule/tuning.hpp"

namespace accel::cpu {

using analysis::Stride;

/// The lanes are cut into runs, within which an index that rises stays in one row. Its row is then uniform and its
/// column rises, with no division.
class LaneStrides {
 public:
  /// `lane` has the stride `step`, the keys of `columns` vary, and the skeleton's other variables are uniform.
  LaneStrides(const ir::Graph& graph, const ir::Ids& roots, ir::Id lane, const Tuning& tuning,
              const codegen::Names& columns = {}, Stride step = Stride::rising);

  [[nodiscard]] Stride of(ir::Id id) const;
  [[nodiscard]] bool is_uniform(ir::Id id) const { return of(id) == Stride::uniform; }
  /// For one of the variables of an `iterate`. All vary if the lanes may leave the loop at different times.
  [[nodiscard]] bool is_uniform(ir::Id loop, std::size_t slot) const;

  /// The code's nodes, operands first.
  [[nodiscard]] const ir::Ids& nodes() const { return nodes_; }
  /// Its `iterate`s, in that order.
  [[nodiscard]] const ir::Ids& loops() const { return loops_; }
  /// Each `row_of`, `column_of` and boundary rule that ends a run where it stops following its index.
  [[nodiscard]] const ir::Ids& splits() const { return splits_; }
  /// The reads that no single load can make for a vector.
  [[nodiscard]] ir::Ids gathers() const;

 private:
  [[nodiscard]] bool is_split(const ir::Node& node) const;
  /// Two loads and a shuffle read such elements.
  [[nodiscard]] bool takes_every_second(ir::Id index) const;
  [[nodiscard]] Stride derive(const ir::Node& node) const;

  const ir::Graph* graph_;
  Int shortest_run_;
  ir::Ids roots_, nodes_, loops_, splits_;
  std::unordered_map<ir::Id, Stride> strides_;
  std::unordered_map<ir::Id, ir::Id> loop_of_binder_;
  std::unordered_map<ir::Id, bool> harmless_;
};

/// What a `row_of`, a `column_of` or a boundary rule takes apart, and by what.
struct Split {
  ir::Id index, extent;
};

std::optional<Split> as_split(const ir::Graph& graph, const ir::Node& node);

}  // namespace accel::cpu
