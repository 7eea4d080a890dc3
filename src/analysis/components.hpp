// The index arithmetic of a short axis, such as the 3 of shape (n, 3) or (3, h, w), whose positions are components.
#pragma once

#include <optional>

#include "ir/vocabulary.hpp"

namespace accel::analysis {

using namespace ir::vocabulary;

inline constexpr Int most_components = 27;

/// An element by its component, and by its position in an array of that component alone.
struct ComponentPlace {
  Id component = no_id, rest = no_id;
};

/// The outermost or the innermost axis of an array.
struct ComponentAxis {
  Int count = 0;
  Id stride = no_id;

  [[nodiscard]] Id position(Builder& b, ComponentPlace place) const;
  /// It is right for any index within the array, and simple for one that names this axis.
  [[nodiscard]] ComponentPlace place(Builder& b, Id index) const;
  /// Of one component, in an array of this size; `no_id` if the axis is not visibly at an end of that.
  [[nodiscard]] Id size_of_one(Builder& b, Id size) const;
};

/// The axis that a coordinate is, if it is a short one of the index `variable`.
std::optional<ComponentAxis> axis_of_coordinate(Builder& b, Id coordinate, Id variable);

/// The short axis of an array of this size that `component` chooses the position of, in an index into that array.
std::optional<ComponentAxis> axis_chosen_by(Builder& b, Id component, Id index, Id size);

/// Whether the value is a constant for each value of the variable, which may be `no_id`.
bool is_decided_by(const Graph& graph, Id value, Id variable);

}  // namespace accel::analysis
