// A program on its way through the passes, and the means by which a pass copies it with changes.
#pragma once

#include <functional>
#include <unordered_map>

#include "ir/builder.hpp"
#include "ir/program.hpp"

namespace accel::passes {

using ir::Bits;
using ir::Builder;
using ir::Graph;
using ir::Id;
using ir::Ids;
using ir::no_id;
using ir::Node;
using ir::Op;
using ir::Type;

struct Module {
  Graph graph;
  std::vector<ir::Output> outputs;
  /// Set by `lift_checks`: a tuple that the host evaluates before anything else. From then on all array work has
  /// such a tuple as one more, last operand, and a `require` may have one as its condition.
  Id checks = no_id;
  /// For array work, the node of the traced program that it comes from.
  std::unordered_map<Id, Id> origins;

  [[nodiscard]] Ids roots() const;
};

class Rewriter : public Builder {
 public:
  explicit Rewriter(const Module& from) : Rewriter(from, std::make_unique<Module>()) {}

  /// The reachable nodes of the old module, operands first.
  [[nodiscard]] const Ids& order() const { return order_; }
  [[nodiscard]] Id mapped(Id old) const { return map_[old]; }
  /// The old node with its operands mapped.
  [[nodiscard]] Node translated(Id old) const;
  Id copy(Id old) { return make(translated(old)); }

  /// Maps each old node, in order, to what `rule` gives.
  Module run(const std::function<Id(Id old)>& rule);

 private:
  Rewriter(const Module& from, std::unique_ptr<Module> to);

  const Module* from_;
  std::unique_ptr<Module> to_;
  Ids order_;
  Ids map_;
};

/// The `imm` of a `generate` that was written inside a function of elements, until `unnest` inlines it. Simplification
/// may free it of that function's arguments, but it must still run only under the guards around its reads.
inline constexpr std::uint64_t written_nested = 2;

/// The `imm` of a `reduce` whose extent or combiner was written to depend on an element. They may read such generates.
inline constexpr std::uint64_t written_varying = 3;

inline Ids to_ids(std::span<const Id> ids) { return {ids.begin(), ids.end()}; }

inline void append(Ids& ids, std::span<const Id> more) { ids.insert(ids.end(), more.begin(), more.end()); }

}  // namespace accel::passes
