// What the host knows about a size before any data is computed.
#include <algorithm>
#include <array>

#include "passes/group.hpp"

namespace accel::passes {
namespace {

/// Whether the scalar code of `id`, short of the arrays that it reads, has one of the operations.
bool has_any(const Graph& graph, Id id, std::initializer_list<Op> ops) {
  bool found = false;
  ir::reachable(graph, std::array{id}, [&](Id k) {
    found = found || std::find(ops.begin(), ops.end(), graph[k].op) != ops.end();
    return !found && ir::is_scalar_code(graph, k);
  });
  return found;
}

Id upper_bound_of(Builder& b, Id size, int depth) {
  if (!has_any(b.graph(), size, {Op::read})) return size;
  const Node& node = b[size];
  if (depth == 0) return no_id;
  if (node.op == Op::bounded) return upper_bound_of(b, node.operands[1], depth - 1);
  if (node.op != Op::min && node.op != Op::max && node.op != Op::add) return no_id;
  const Id first = upper_bound_of(b, node.operands[0], depth - 1);
  const Id second = upper_bound_of(b, node.operands[1], depth - 1);
  return first == no_id || second == no_id ? no_id : b.binary(node.op, first, second);
}

}  // namespace

ir::Extent bound_extent(Builder& builder, Id size) {
  constexpr int deepest = 6;
  const Id bound = upper_bound_of(builder, size, deepest);
  if (bound == no_id || bound == size || has_any(builder.graph(), size, {Op::require, Op::fault})) return {size, size};
  return {bound, size};
}

bool is_known_at_start(const Graph& graph, Id id) {
  return graph.is_closed(id) && !has_any(graph, id, {Op::read, Op::result, Op::require, Op::fault});
}

}  // namespace accel::passes
