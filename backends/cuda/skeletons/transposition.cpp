// Tries each way that a map splits its index into a row and a column.
#include "cuda/skeletons/transposition.hpp"

#include <unordered_map>

#include "cuda/skeletons/sizes.hpp"
#include "cuda/skeletons/tune.hpp"
#include "cuda/skeletons/unrolling.hpp"
#include "ir/builder.hpp"

namespace accel::cuda {

using ir::Id;
using ir::Op;

namespace {

constexpr Int most_staged_bytes = 32;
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

}  // namespace

std::unique_ptr<Transposition> Transposition::find(const ir::Kernel& kernel, const ir::MapKernel& map,
                                                   const Limits& limits) {
  if (map.size.actual != map.size.bound || affordable_copies(kernel.graph, map.values, 4, 1024) < 4) return nullptr;
  for (ir::Ids& divisors : divisor_chains(kernel.graph, map)) {
    auto found = std::make_unique<Transposition>();
    found->kernel_ = kernel;
    found->divisors_ = std::move(divisors);
    found->thinnest_ = limits.small_tiles ? 2 : TUNE(THIN, 16);
    found->fewest_flat_ = limits.small_tiles ? 2048 : 1 << 20;
    found->rewrite(map);
    found->choose_staged();
    if (!found->staged_.empty()) return found;
  }
  return nullptr;
}

void Transposition::rewrite(const ir::MapKernel& map) {
  ir::Builder builder(kernel_.graph);
  size_ = map.size.bound;
  Id columns = builder.integer(1);
  for (const Id divisor : divisors_) columns = builder.binary(Op::multiply, columns, divisor);
  row_ = builder.index(builder.binder(), builder.binary(Op::divide, size_, columns));
  column_ = builder.index(builder.binder(), columns);

  // The index is spelt as the map takes it apart, so that each of its divisions cancels.
  ir::Ids digits;
  Id rest = column_;
  for (std::size_t k = 0; k + 1 < divisors_.size(); ++k) {
    digits.push_back(builder.binary(Op::column_of, rest, divisors_[k]));
    rest = builder.binary(Op::row_of, rest, divisors_[k]);
  }
  digits.push_back(rest);
  Id index = row_;
  for (std::size_t k = divisors_.size(); k-- > 0;)
    index = builder.make(Op::ravel, ir::Type::i64, {index, digits[k], divisors_[k]});
  values_ = ir::substitute(builder, map.values, {{map.index, index}});
}

void Transposition::choose_staged() {
  const ir::Graph& graph = kernel_.graph;
  const Lanes down(graph, values_, {row_, column_}, 1, false);
  const Lanes across(graph, values_, {column_, row_}, 1, false);
  for (const Lanes::Read& read : down.reads()) {
    if (across.stride(graph[read.node].operands[1]) != Stride::varying) continue;
    staged_.push_back(read.node);
    if (record_bytes(graph, staged_) > most_staged_bytes) staged_.pop_back();
  }
  if (staged_.empty()) return;
  const int width = natural_width(graph, values_, column_, kernel_.outputs);
  down_.emplace(graph, staged_, LaneIndices{row_, column_}, width, true);
  across_.emplace(graph, values_, LaneIndices{column_, row_}, width, true);
}

std::array<int, 2> Transposition::tile_shape(Variant variant) const {
  const Int bytes = record_bytes(kernel_.graph, staged_);
  if (variant == square_of_vectors && bytes <= 2 && down_->width() >= 8) return {128, 128};
  const int side = bytes <= 8 ? 64 : 32;
  if (variant <= square_of_vectors) return {side, side};
  const auto rows = static_cast<int>(variant);
  return {rows, side * side / rows};
}

std::optional<Transposition::Tiling> Transposition::tiling(const runtime::Launch& launch) const {
  const Int size = value_at(kernel_.graph, size_, launch);
  Int rows = size;
  for (const Id id : divisors_) {
    const Int divisor = value_at(kernel_.graph, id, launch);
    if (divisor <= 0 || rows % divisor != 0) return std::nullopt;
    rows /= divisor;
  }
  // With few columns, the caches already make whole lines of the reads.
  const Int columns = size / rows;
  if (columns < thinnest_ || rows == 1) return std::nullopt;

  const int width = down_->width();
  const int side = tile_shape(square_of_vectors)[0];
  const bool vectors = side * side >= threads * width && rows % width == 0 && columns % width == 0 &&
                       down_->admits(launch) && across_->admits(launch) && outputs_aligned(kernel_, launch, width);
  Variant variant = vectors ? square_of_vectors : square_of_elements;
  if (rows <= (vectors ? 16 : 32) && size >= fewest_flat_) {
    variant = std::max(4, power_of_two_above(rows, 32));
  } else if (rows < thinnest_) {
    return std::nullopt;
  }
  const auto [tile_rows, tile_columns] = tile_shape(variant);
  return Tiling{rows, columns, divide_up(rows, tile_rows) * divide_up(columns, tile_columns), variant};
}

std::string Transposition::source(std::string_view algorithms, Variant variant) const {
  const bool vectors = variant == square_of_vectors;
  const auto [tile_rows, tile_columns] = tile_shape(variant);
  const Lanes down = vectors ? *down_ : Lanes(kernel_.graph, staged_, {row_, column_}, 1, false);
  const Lanes across = vectors ? *across_ : Lanes(kernel_.graph, values_, {column_, row_}, 1, false);
  Source source(kernel_, algorithms);
  source.record("Staged", staged_);
  source.record("Values", values_);
  source.reads("DownReads", down);
  source.reads("AcrossReads", across);
  source.lane_function("Down", "Staged", staged_, down, "DownReads");
  source.lane_function("Across", "Values", values_, across, "AcrossReads", {{"staged", staged_, "Staged"}});
  source.outputs("Outputs", "Values", values_.size(), vectors);
  source.entry("transpose", threads, 4, "i64 rows, i64 columns",
               cat("map_transposed<Down, Across, Outputs, ", threads, ", ", tile_rows, ", ", tile_columns,
                   ">(a, faults, rows, columns);"));
  return std::move(source).text();
}

Id row_length_of(const ir::Graph& graph, const ir::MapKernel& map) {
  const std::vector<ir::Ids> chains = divisor_chains(graph, map);
  return chains.empty() ? ir::no_id : chains[0][0];
}

}  // namespace accel::cuda
