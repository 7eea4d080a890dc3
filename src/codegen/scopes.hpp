// The tree of places where scalar code can run: under conditions, in loops, and in functions called on demand.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/graph.hpp"

namespace accel::codegen {

using ScopeId = std::uint32_t;
inline constexpr ScopeId root_scope = 0;

struct Scope {
  /// A guard is only a predicate on statements of the block around it; each other kind is a block of its own.
  enum class Kind : std::uint8_t { root, guard, loop_test, loop_step, thunk };

  Kind kind = Kind::root;
  ScopeId parent = root_scope;
  ir::Id node = ir::no_id;  ///< A guard's condition, a loop's `iterate`, or the node that a thunk computes.
  bool polarity = true;
  ScopeId block = root_scope;  ///< The nearest scope that is no guard, this one included.
  std::uint32_t depth = 0;
  ScopeId jump = root_scope;  ///< A far ancestor, which makes searches upwards logarithmic.
  /// Each pair is another scope, and an ancestor that never runs without one of the two.
  std::vector<std::pair<ScopeId, ScopeId>> complements;
};

class Scopes {
 public:
  const Scope& operator[](ScopeId id) const { return scopes_[id]; }
  [[nodiscard]] std::size_t size() const { return scopes_.size(); }

  /// The same arguments give the same scope.
  ScopeId child(ScopeId parent, Scope::Kind kind, ir::Id node, bool polarity = true);
  /// Notes that one of `a` and `b` runs whenever `whole` does.
  void note_complements(ScopeId a, ScopeId b, ScopeId whole);

  [[nodiscard]] ScopeId common_ancestor(ScopeId a, ScopeId b) const;
  /// Whether one of `parts` surely runs whenever `whole` does.
  [[nodiscard]] bool cover(std::span<const ScopeId> parts, ScopeId whole) const;

 private:
  std::vector<Scope> scopes_{Scope{}};
  std::map<std::tuple<ScopeId, Scope::Kind, ir::Id, bool>, ScopeId> children_;
};

}  // namespace accel::codegen
