// The map, by tiles or where it transposes by squares, and the stencil.
#include <algorithm>

#include "cpu/skeletons/generator.hpp"
#include "cpu/skeletons/source.hpp"

namespace accel::cpu {
namespace {

using ir::Id;
using ir::Ids;
using ir::Op;

/// Whether an output may be an input's memory. With many of both, looking would cost more than assuming so.
std::string overlap_test(const ir::Kernel& kernel) {
  constexpr std::size_t most_pairs = 64;
  if (kernel.inputs.size() * kernel.outputs.size() > most_pairs) return "true";
  std::string test = "false";
  for (std::size_t out = 0; out < kernel.outputs.size(); ++out) {
    for (std::size_t in = 0; in < kernel.inputs.size(); ++in) {
      test += cat(" || u64(parameters.out", out, ") == u64(parameters.in", in, ")");
    }
  }
  return test;
}

std::string plain_map(const ir::Kernel& kernel, const ir::MapKernel& map) {
  Source source(kernel);
  source.cost(map.values);
  source.extent("size", map.size.actual);
  source.member(cat("ACCEL_FN bool in_place() const { return ", overlap_test(kernel), "; }\n"));
  source.sweep({.name = "values", .lane = map.index, .values = map.values});
  return std::move(source).finish("", "run_map(kernel);");
}

/// A map seen as a matrix, in which the `fetched` reads are neighbours from one row to the next.
struct AsMatrix {
  Id row, column;
  Ids values, fetched;

  AsMatrix(ir::Builder& b, const ir::MapKernel& map, Id width)
      : row(b.variable(b.binary(Op::divide, map.size.bound, width))), column(b.variable(width)) {
    constexpr Int most_bytes = 32;
    values = ir::substitute(b, map.values, {{map.index, b.make(Op::ravel, ir::Type::i64, {row, column, width})}});
    const Motions down(b.graph(), values, row), across(b.graph(), values, column);
    for (const Id read : codegen::unconditional_reads(b.graph(), values)) {
      const Id index = b[read].operands[1];
      if (across.of(index) != Motion::irregular || down.of(index) == Motion::irregular) continue;
      fetched.push_back(read);
      if (bytes_of(types_of(b.graph(), fetched)) > most_bytes) fetched.pop_back();
    }
  }
};

/// The width of a matrix that the map transposes, or `no_id`.
Id transposed_width(const ir::Kernel& kernel, const ir::MapKernel& map) {
  const ir::Graph& graph = kernel.graph;
  if (map.size.actual != map.size.bound) return ir::no_id;
  const Motions motions(graph, map.values, map.index);
  if (motions.scattered_reads().empty()) return ir::no_id;
  for (const Id id : motions.splits()) {
    const Id width = graph[id].operands[1];
    const bool known = graph[width].op == Op::constant || graph[width].op == Op::argument;
    if (graph[id].op != Op::row_of || graph[id].operands[0] != map.index || !known) continue;
    ir::Graph copy = graph;
    ir::Builder builder(copy);
    if (!AsMatrix(builder, map, width).fetched.empty()) return width;
  }
  return ir::no_id;
}

std::string transposing_map(const ir::Kernel& kernel, const ir::MapKernel& map, Id width) {
  Source source(kernel);
  const AsMatrix matrix(source.builder(), map, width);
  const Types fetched = types_of(source.graph(), matrix.fetched);
  source.record("Fetched", fetched);
  source.constant("side", bytes_of(fetched) <= 4 ? 64 : 32);
  source.cost(map.values);
  source.extent("size", map.size.bound);
  source.extent("width", width);
  Sweep sweep{.name = "fetch",
              .parameters = "i64 row, i64 column",
              .lane = matrix.row,
              .start = "row",
              .fixed = {{matrix.column, "column"}},
              .values = matrix.fetched,
              .record = "Fetched",
              .order = "row * width() + column"};
  source.sweep(sweep);
  sweep = {.name = "values",
           .parameters = "i64 row, i64 column, const Fetched::Columns fetched",
           .lane = matrix.column,
           .start = "column",
           .fixed = {{matrix.row, "row"}},
           .values = matrix.values,
           .order = sweep.order};
  name_leaves(sweep.columns, matrix.fetched, "fetched.v", "[i]");
  source.sweep(sweep);
  return std::move(source).finish(
#include "embedded/cpu_transpose.inc"
      , "run_transposing_map(kernel);");
}

std::string stencil_source(const ir::Kernel& kernel, const ir::StencilKernel& stencil) {
  Source source(kernel);
  const std::size_t rank = stencil.extents.size();
  source.constant("rank", std::ssize(stencil.extents));
  source.constant("vector", bytes_of(kernel.outputs) < 4 ? 32 : 16);
  source.cost(stencil.interior);
  std::string axes;
  Sweep sweep{.parameters = "const i64* at, i64 first", .lane = stencil.indices.back(), .order = "0"};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::string index = axis + 1 == rank ? "first" : cat("at", axis);
    source.extent(cat("extent", axis), stencil.extents[axis]);
    axes += cat("axes[", axis, "] = {extent", axis, "(), ", stencil.before[axis], ", ", stencil.after[axis], "};\n");
    sweep.order = cat("(", sweep.order, ") * extent", axis, "() + ", index);
    if (axis + 1 == rank) break;
    sweep.setup += cat("const i64 ", index, " = at[", axis, "];\n");
    sweep.fixed[stencil.indices[axis]] = index;
  }
  source.member(braced("ACCEL_FN void axes(Axis* axes) const", axes));
  const auto add = [&](const char* name, const Ids& values, const char* step) {
    sweep.name = name;
    sweep.values = values;
    sweep.step = step;
    sweep.is_often_short = sweep.name != "rim";
    sweep.is_always_long = sweep.name == "interior" && bytes_of(kernel.outputs) >= 4;
    source.sweep(sweep);
  };
  source.prefetch(stencil.interior, [&](Id index) { return !kernel.graph.is_closed(index); });
  // A step that is spelt out keeps the few cells at a row's end from being cut into runs.
  add("ends", stencil.values, "1");
  if (rank > 1) add("rim", stencil.values, "");
  add("interior", stencil.interior, "");
  return std::move(source).finish(
#include "embedded/cpu_stencil.inc"
      , "run_stencil(kernel);");
}

}  // namespace

Generator generator_for(const ir::Kernel& kernel, const ir::MapKernel& map) {
  const Id width = transposed_width(kernel, map);
  return {
      [&, width](int variant) { return variant == 0 ? plain_map(kernel, map) : transposing_map(kernel, map, width); },
      [&, width](Scalars scalars) {
        // In a thin matrix, the caches already make whole lines of the reads.
        constexpr Int thinnest = 16;
        if (width == ir::no_id) return 0;
        const Int size = extent_at(kernel.graph, map.size.bound, scalars);
        const Int columns = extent_at(kernel.graph, width, scalars);
        return columns >= thinnest && size % columns == 0 && size / columns >= thinnest ? 1 : 0;
      }};
}

Generator generator_for(const ir::Kernel& kernel, const ir::StencilKernel& stencil) {
  return {[&](int /*variant*/) { return stencil_source(kernel, stencil); }};
}

}  // namespace accel::cpu
