// An index is taken apart along its `ravel`s, and by division where it has none.
#include "analysis/components.hpp"

#include <algorithm>

#include "analysis/extents.hpp"

namespace accel::analysis {
namespace {

/// As `Builder::cofactor`, through products of products.
Id exact_quotient(Builder& b, Id product, Id factor, int depth = 0) {
  constexpr int most_axes = 8;
  if (product == no_id || b.graph().integer(factor) == 1) return product;
  if (product == factor) return b.integer(1);
  if (const Id rest = b.cofactor(product, factor); rest != no_id) return rest;
  if (depth == most_axes) return no_id;
  if (b[factor].op == Op::multiply) {
    const Id left = b[factor].left(), right = b[factor].right();
    return exact_quotient(b, exact_quotient(b, product, left, depth + 1), right, depth + 1);
  }
  if (b[product].op != Op::multiply) return no_id;
  const Id left = b[product].left(), right = b[product].right();
  if (const Id rest = exact_quotient(b, left, factor, depth + 1); rest != no_id)
    return b.binary(Op::multiply, rest, right);
  const Id rest = exact_quotient(b, right, factor, depth + 1);
  return rest == no_id ? no_id : b.binary(Op::multiply, left, rest);
}

Id unravelled(Builder& b, Op op, Id position, Id width) { return b.make(op, Type::i64, {position, width}); }

std::optional<ComponentAxis> if_short(const Graph& graph, Id count, Id stride) {
  const Int components = count == no_id ? 0 : graph.integer(count).value_or(0);
  return components >= 2 && components <= most_components ? std::optional(ComponentAxis{components, stride})
                                                          : std::nullopt;
}

}  // namespace

Id ComponentAxis::position(Builder& b, ComponentPlace place) const {
  if (b.graph().integer(stride) == 1) return b.ravel(place.rest, place.component, b.integer(count));
  return b.ravel(place.component, place.rest, stride);
}

ComponentPlace ComponentAxis::place(Builder& b, Id index) const {
  if (b.graph().integer(stride) == 1)
    return {unravelled(b, Op::column_of, index, b.integer(count)), unravelled(b, Op::row_of, index, b.integer(count))};
  if (const auto ravel = ir::match<ir::Ravel>(b.graph(), index)) {
    const Id row = ravel->row(), column = ravel->column(), width = ravel->width();
    if (const Id rows = exact_quotient(b, stride, width); rows != no_id) {
      if (b.graph().integer(rows) == 1) return {row, column};
      const ComponentPlace outer = ComponentAxis{count, rows}.place(b, row);
      return {outer.component, b.ravel(outer.rest, column, width)};
    }
  }
  return {unravelled(b, Op::row_of, index, stride), unravelled(b, Op::column_of, index, stride)};
}

Id ComponentAxis::size_of_one(Builder& b, Id size) const {
  const Id one = exact_quotient(b, size, b.integer(count));
  if (b.graph().integer(stride) == 1) return one;
  return exact_quotient(b, one, stride) == b.integer(1) ? one : no_id;
}

std::optional<ComponentAxis> axis_of_coordinate(Builder& b, Id coordinate, Id variable) {
  Id stride = b.integer(1), id = coordinate;
  for (; ir::Unravel::accepts(b[id].op); id = ir::Unravel(b.graph(), id).position()) {
    if (b[id].op == Op::row_of) stride = b.binary(Op::multiply, stride, ir::Unravel(b.graph(), id).width());
  }
  return id == variable ? if_short(b.graph(), axis_extent(b, coordinate), stride) : std::nullopt;
}

std::optional<ComponentAxis> axis_chosen_by(Builder& b, Id component, Id index, Id size) {
  const Id binder = ir::Variable(b.graph(), component).binder();
  if (!b.graph().depends_on(index, binder)) return std::nullopt;
  if (is_decided_by(b.graph(), index, component)) return if_short(b.graph(), size, b.integer(1));
  const auto ravel = ir::match<ir::Ravel>(b.graph(), index);
  if (!ravel) return std::nullopt;
  const Id row = ravel->row(), column = ravel->column(), width = ravel->width();
  if (!b.graph().depends_on(row, binder)) return axis_chosen_by(b, component, column, width);
  const std::optional<ComponentAxis> outer = axis_chosen_by(b, component, row, exact_quotient(b, size, width));
  if (!outer || b.graph().depends_on(column, binder)) return std::nullopt;
  return ComponentAxis{outer->count, b.binary(Op::multiply, outer->stride, width)};
}

bool is_decided_by(const Graph& graph, Id value, Id variable) {
  const auto is_entered = [&](Id id) {
    return id != variable && (ir::is_pure(graph[id].op) || graph[id].op == Op::select);
  };
  return std::ranges::all_of(ir::reachable(graph, Ids{value}, is_entered), [&](Id id) {
    return id == variable || graph[id].op == Op::constant || (is_entered(id) && !graph[id].operands.empty());
  });
}

}  // namespace accel::analysis
