// Reading one element: unchecked, checked, or through a boundary.
#include <algorithm>

#include "front/skeletons.hpp"

namespace accel::detail::untyped {
namespace {

Op index_rule(Edge edge) {
  return edge == Edge::clamp ? Op::clamp_index : (edge == Edge::mirror ? Op::mirror_index : Op::wrap_index);
}

/// An offset that reads the same element, and that cannot overflow when it is added to an index.
Term offset_term(Int offset, Edge edge, const Term& extent) {
  // A window's own offsets are always compiled in. Those further out may come from a host loop over many values.
  constexpr Int near = 4;
  constexpr Int far = Int{1} << 62;
  if (offset >= -near && offset <= near) return integer(offset);
  const Int limited = std::clamp(offset, -far, far);
  if (limited == offset || edge == Edge::function) return literal(Type::i64, offset);
  if (edge == Edge::clamp) return literal(Type::i64, limited);
  return binary(Op::modulo, literal(Type::i64, offset), edge == Edge::wrap ? extent : (extent - 1) * 2);
}

}  // namespace

Terms read_flat(const ArrayTerm& a, const Term& position) {
  const Term at = a.extents.empty() ? integer(0) : position;
  Terms element;
  element.reserve(a.leaves.size());
  for (const Term& leaf : a.leaves) element.push_back(make_term(Op::read, leaf->type, {leaf, at}));
  return element;
}

Terms read_inside(const ArrayTerm& a, Leaves index) { return read_flat(a, position_of(index, a.extents)); }

Terms read_checked(const ArrayTerm& a, Leaves index, const Call& call) {
  if (index.empty()) return read_inside(a, index);
  const std::string shape = holes(index.size());
  return checked(is_inside(index, a.extents), read_inside(a, index),
                 index_error(call, "the index " + shape + " is outside the shape " + shape),
                 joined(joined({}, index), a.extents));
}

Terms read_anywhere(const ArrayTerm& a, const Boundary& boundary, Leaves index, const Call& call) {
  if (boundary.edge == Edge::function) {
    return select(is_inside(index, a.extents), read_inside(a, index), boundary.outside(index));
  }
  Terms inside;
  bool has_elements = true;
  for (std::size_t axis = 0; axis != index.size(); ++axis) {
    inside.push_back(binary(index_rule(boundary.edge), index[axis], a.extents[axis]));
    has_elements = has_elements && known(a.extents[axis]).value_or(0) > 0;
  }
  if (has_elements) return read_inside(a, inside);
  const std::string message = "the shape " + holes(index.size()) + " has no element for the boundary to repeat";
  return checked(is_positive(a.size), read_inside(a, inside), index_error(call, message), a.extents);
}

Terms read_neighbour(const ArrayTerm& a, const Boundary& boundary, Leaves centre, std::span<const Int> offsets) {
  Terms index(centre.begin(), centre.end());
  Term inside;
  for (std::size_t axis = 0; axis != index.size(); ++axis) {
    if (offsets[axis] == 0) continue;
    const Term& extent = a.extents[axis];
    index[axis] = index[axis] + offset_term(offsets[axis], boundary.edge, extent);
    if (boundary.edge == Edge::function) {
      inside = conjoin(inside, in_range(index[axis], extent));
    } else {
      index[axis] = binary(index_rule(boundary.edge), index[axis], extent);
    }
  }
  return inside ? select(inside, read_inside(a, index), boundary.outside(index)) : read_inside(a, index);
}

}  // namespace accel::detail::untyped
