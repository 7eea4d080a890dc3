// Stages the reads that are consecutive down a column and scattered along a row.
#include "cuda/skeletons/transposition.hpp"

#include "cuda/skeletons/sizes.hpp"

namespace accel::cuda {

namespace {

constexpr std::string_view transpose_text =
#include "embedded/cuda_transpose.inc"
    ;

constexpr Int most_staged_bytes = 32;

}  // namespace

std::unique_ptr<Transposition> Transposition::find(std::span<const MatrixView> views, const Limits& limits) {
  for (const MatrixView& view : views) {
    auto found = std::make_unique<Transposition>();
    found->view_ = &view;
    found->thinnest_ = limits.small_tiles ? 2 : 16;
    found->fewest_flat_ = limits.small_tiles ? 2048 : 1 << 20;
    found->fewest_shifted_ = limits.small_tiles ? 48 : 384;
    found->choose_staged();
    if (!found->staged_.empty()) return found;
  }
  return nullptr;
}

void Transposition::choose_staged() {
  const ir::Graph& graph = view_->kernel.graph;
  const Lanes down(graph, view_->values, {view_->row, view_->column}, 1, false);
  const Lanes across(graph, view_->values, {view_->column, view_->row}, 1, false);
  for (const Lanes::Read& read : down.reads()) {
    if (across.stride(graph[read.node].operands[1]) != Stride::varying) continue;
    staged_.push_back(read.node);
    if (record_bytes(graph, staged_) > most_staged_bytes) staged_.pop_back();
  }
  if (staged_.empty()) return;
  const int width = natural_width(graph, view_->values, view_->column, view_->kernel.outputs);
  down_.emplace(graph, staged_, LaneIndices{view_->row, view_->column}, width, true);
  across_.emplace(graph, view_->values, LaneIndices{view_->column, view_->row}, width, true);

  const auto fills_word = [&](ir::Type type) { return size_of(type) * width >= 4; };
  can_shift_ = width >= 4 && std::ranges::all_of(view_->kernel.outputs, fills_word) &&
               tile_side(shifted) * tile_side(shifted) >= threads * width && tile_side(shifted) >= 8 * width &&
               Lanes(graph, staged_, down_->indices(), width, false).reads().size() == staged_.size();
}

int Transposition::tile_side(Variant variant) const {
  const Int bytes = record_bytes(view_->kernel.graph, staged_);
  if ((variant == square_of_vectors || variant == shifted) && bytes <= 2 && down_->width() >= 8) return 128;
  return bytes <= (variant == flat ? 4 : 8) ? 64 : 32;
}

std::optional<Transposition::Tiling> Transposition::tiling(const runtime::Launch& launch) const {
  const auto shape = view_->shape(launch);
  if (!shape) return std::nullopt;
  const auto [rows, columns] = *shape;
  // With few columns, the caches already make whole lines of the reads.
  if (columns < 2 * thinnest_ || rows == 1) return std::nullopt;

  const int width = down_->width();
  const int side = tile_side(square_of_vectors);
  const bool vectors = side * side >= threads * width && rows % width == 0 && columns % width == 0 &&
                       down_->admits(launch) && across_->admits(launch) &&
                       outputs_aligned(view_->kernel, launch, width);
  if (rows <= warp_size && !(vectors && rows == warp_size) && rows * columns >= fewest_flat_) {
    const Int cells = Int{tile_side(flat)} * tile_side(flat);
    const Int tile_columns = cells / rows / warp_size * warp_size;
    return Tiling{rows, columns, tile_columns, divide_up(columns, tile_columns), flat};
  }
  if (rows < thinnest_) return std::nullopt;
  if (const Int tile = tile_side(shifted); !vectors && can_shift_ && std::min(rows, columns) >= fewest_shifted_) {
    return Tiling{rows, columns, tile, divide_up(rows, tile) * divide_up(columns, tile - width), shifted};
  }
  const Variant variant = vectors ? square_of_vectors : square_of_elements;
  const Int tile = tile_side(variant);
  return Tiling{rows, columns, tile, divide_up(rows, tile) * divide_up(columns, tile), variant};
}

std::string Transposition::source(Variant variant) const {
  const bool vectors = variant == square_of_vectors;
  const int side = tile_side(variant);
  const int width = variant == shifted ? down_->width() : 1;
  const Lanes down = vectors ? *down_ : Lanes(view_->kernel.graph, staged_, down_->indices(), width, false);
  const Lanes across = vectors ? *across_ : Lanes(view_->kernel.graph, view_->values, across_->indices(), width, false);
  Source source(view_->kernel, transpose_text);
  source.record("Staged", staged_);
  source.record("Values", view_->values);
  source.reads("DownReads", down, Reuse::likely, variant == shifted ? Unaligned::with_margins : Unaligned::anywhere);
  source.reads("AcrossReads", across);
  source.lane_function("Down", "Staged", staged_, down, "DownReads");
  source.lane_function("Across", "Values", view_->values, across, "AcrossReads", {{"staged", staged_, "Staged"}});
  source.outputs("Outputs", "Values", view_->values.size(), vectors);
  const std::string common = cat("<Down, Across, Outputs, ", threads, ", ");
  // As measured: shifted bytes want more blocks in flight, and the larger tile of shorts more registers.
  const Int bytes = record_bytes(view_->kernel.graph, staged_);
  const int resident = variant != shifted || bytes > 2 ? 4 : bytes == 1 ? 5 : 3;
  source.entry("transpose", threads, resident, "i64 rows, i64 columns, i64 tile_columns",
               variant == flat ? cat("map_transposed_flat", common, side * side,
                                     ">(a, faults, u32(rows), columns, u32(tile_columns));")
                               : cat(variant == shifted ? "map_transposed_shifted" : "map_transposed", common, side,
                                     ">(a, faults, rows, columns);"));
  return std::move(source).text();
}

}  // namespace accel::cuda
