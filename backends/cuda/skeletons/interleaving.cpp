// Matches the ways that a read's index can spell a field of a record.
#include "cuda/skeletons/interleaving.hpp"

#include "codegen/scalar.hpp"
#include "cuda/skeletons/lanes.hpp"
#include "cuda/skeletons/sizes.hpp"

namespace accel::cuda {

using ir::Id;
using ir::Op;

namespace {

struct Spelling {
  Id stride;
  Int field;
};

std::optional<Spelling> spelling_of(const ir::Graph& graph, Id position, Id index) {
  const ir::Node& node = graph[position];
  const ir::Ids& operands = node.operands;
  if (node.op == Op::multiply && (operands[0] == index || operands[1] == index)) {
    return Spelling{operands[operands[0] == index ? 1 : 0], 0};
  }
  const auto field = node.op == Op::ravel || node.op == Op::add ? graph.integer(operands[1]) : std::nullopt;
  if (!field || *field < 0) return std::nullopt;
  if (node.op == Op::ravel) return operands[0] == index ? std::optional(Spelling{operands[2], *field}) : std::nullopt;
  if (graph[operands[0]].op != Op::multiply) return std::nullopt;
  const auto start = spelling_of(graph, operands[0], index);
  return start ? std::optional(Spelling{start->stride, *field}) : std::nullopt;
}

}  // namespace

std::optional<Interleaving> Interleaving::find(const ir::Graph& graph, const ir::MapKernel& map) {
  Interleaving found;
  for (const Id read : codegen::unconditional_reads(graph, map.values)) {
    const auto spelling = spelling_of(graph, graph[read].operands[1], map.index);
    if (!spelling || (graph[spelling->stride].op != Op::constant && graph[spelling->stride].op != Op::argument))
      continue;
    if (found.reads.empty()) found.stride = spelling->stride;
    if (found.stride == spelling->stride) found.reads.push_back({read, spelling->field});
  }
  return found.reads.empty() ? std::nullopt : std::optional(found);
}

std::optional<int> Interleaving::stride_at(const ir::Kernel& kernel, const runtime::Launch& launch, int width) const {
  const ir::Graph& graph = kernel.graph;
  const Int fields = value_at(graph, stride, launch);
  const auto is_loadable = [&](const Read& read) {
    return read.field < fields && input_aligned(kernel, launch, graph[graph[read.node].operands[0]].imm, width);
  };
  if (fields < least_stride || fields > most_stride || !std::ranges::all_of(reads, is_loadable)) return std::nullopt;
  return static_cast<int>(fields);
}

}  // namespace accel::cuda
