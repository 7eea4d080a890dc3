// Tries each way that a map splits its index into a row and a column.
#include "cuda/skeletons/matrix_view.hpp"

#include <unordered_map>

#include "cuda/skeletons/sizes.hpp"
#include "ir/builder.hpp"

namespace accel::cuda {

using ir::Id;
using ir::Op;

namespace {

constexpr std::size_t most_splits_tried = 8;

/// For each quotient of the index by extents that the host knows, those extents.
std::vector<ir::Ids> divisor_chains(const ir::Graph& graph, const ir::MapKernel& map) {
  std::unordered_map<Id, ir::Ids> chain_of{{map.index, {}}};
  std::vector<ir::Ids> chains;
  for (const Id id : ir::reachable(graph, map.values)) {
    const ir::Node& node = graph[id];
    if (node.op != Op::row_of || !chain_of.contains(node.operands[0])) continue;
    const Op divisor = graph[node.operands[1]].op;
    if (divisor != Op::constant && divisor != Op::argument) continue;
    chains.push_back(chain_of.at(node.operands[0]));
    chains.back().push_back(node.operands[1]);
    chain_of[id] = chains.back();
    if (chains.size() == most_splits_tried) break;
  }
  return chains;
}

MatrixView view_by(const ir::Kernel& kernel, const ir::MapKernel& map, ir::Ids divisors) {
  MatrixView view{.kernel = kernel, .divisors = std::move(divisors)};
  ir::Builder builder(view.kernel.graph);
  view.size = map.size.bound;
  Id columns = builder.integer(1);
  for (const Id divisor : view.divisors) columns = builder.binary(Op::multiply, columns, divisor);
  view.row = builder.index(builder.binder(), builder.binary(Op::divide, view.size, columns));
  view.column = builder.index(builder.binder(), columns);

  // The index is spelt as the map takes it apart, so that each of its divisions cancels.
  ir::Ids digits;
  Id rest = view.column;
  for (std::size_t k = 0; k + 1 < view.divisors.size(); ++k) {
    digits.push_back(builder.binary(Op::column_of, rest, view.divisors[k]));
    rest = builder.binary(Op::row_of, rest, view.divisors[k]);
  }
  digits.push_back(rest);
  Id index = view.row;
  for (std::size_t k = view.divisors.size(); k-- > 0;)
    index = builder.make(Op::ravel, ir::Type::i64, {index, digits[k], view.divisors[k]});
  view.values = ir::substitute(builder, map.values, {{map.index, index}});
  return view;
}

}  // namespace

std::optional<std::array<Int, 2>> MatrixView::shape(const runtime::Launch& launch) const {
  const Int all = value_at(kernel.graph, size, launch);
  Int rows = all;
  for (const Id id : divisors) {
    const Int divisor = value_at(kernel.graph, id, launch);
    if (divisor <= 0 || rows == 0 || rows % divisor != 0) return std::nullopt;
    rows /= divisor;
  }
  return std::array{rows, all / rows};
}

std::vector<MatrixView> matrix_views(const ir::Kernel& kernel, const ir::MapKernel& map) {
  std::vector<MatrixView> views;
  if (map.size.actual != map.size.bound) return views;
  for (ir::Ids& divisors : divisor_chains(kernel.graph, map))
    views.push_back(view_by(kernel, map, std::move(divisors)));
  return views;
}

}  // namespace accel::cuda
