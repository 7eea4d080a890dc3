// MapKernel: chooses between vectors, sheets and the tiles of a transposition.
#include "cuda/skeletons/sheets.hpp"
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/transposition.hpp"
#include "cuda/skeletons/unrolling.hpp"
#include "cuda/skeletons/vector_map.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view sheets_text =
#include "embedded/cuda_sheets.inc"
    ;

Lanes aligned_map_lanes(const ir::Kernel& kernel, const ir::MapKernel& map) {
  const int natural = natural_width(kernel.graph, map.values, map.index, kernel.outputs);
  return {kernel.graph, map.values, {map.index}, affordable_copies(kernel.graph, map.values, natural, 1024), true};
}

/// Cells that lie close together tend to loop equally long, so code with a loop gets a compact sheet.
std::optional<Sheet> sheet_for(const ir::Graph& graph, const ir::MapKernel& map, int width) {
  if (has_loop(graph, map.values)) return Sheet{.lane_rows = 4};
  const int cells = affordable_copies(graph, map.values, 8, 1024);
  // A warp's narrow elements fill a cache line only with more of them on a row.
  const int rows = std::min(cells, width > 4 ? 4 : 8);
  return cells < 4 ? std::nullopt : std::optional(Sheet{.rows = rows, .columns = cells / rows});
}

/// Whether some lane makes a read of its own.
bool reads_lane_by_lane(const ir::Graph& graph, const ir::MapKernel& map, const Lanes& lanes) {
  return std::ranges::any_of(dependents(graph, map.values, map.index), [&](ir::Id id) {
    return graph[id].op == ir::Op::read && lanes.stride(graph[id].operands[1]) != Stride::uniform &&
           std::ranges::find(lanes.reads(), id, &Lanes::Read::node) == lanes.reads().end();
  });
}

class MapGenerator final : public Generator {
 public:
  MapGenerator(KernelPtr kernel, const ir::MapKernel& map, const Limits& limits)
      : kernel_(std::move(kernel)),
        map_(&map),
        aligned_(aligned_map_lanes(*kernel_, map)),
        sheet_(sheet_for(kernel_->graph, map, aligned_.width())),
        views_(sheet_ ? matrix_views(*kernel_, map) : std::vector<MatrixView>{}),
        transposition_(has_loop(kernel_->graph, map.values) ? nullptr : Transposition::find(views_, limits)),
        suits_vectors_(aligned_.width() > 1 && !reads_lane_by_lane(kernel_->graph, map, aligned_)),
        threads_(limits.small_tiles ? 64 : 128),
        fewest_in_sheets_(limits.small_tiles ? 2048 : 1 << 18) {}

  [[nodiscard]] Variant general_variant() const override { return nothing_aligned; }

  [[nodiscard]] std::string source(Variant variant) const override {
    if (variant >= transposed()) return transposition_->source(variant - transposed());
    if (variant >= in_sheets) return sheet_.value().source(views_[variant - in_sheets], sheets_text);
    const Lanes lanes =
        variant == all_aligned ? aligned_ : Lanes(kernel_->graph, map_->values, {map_->index}, aligned_.width(), false);
    return vector_map_source(*kernel_, *map_, lanes, variant != nothing_aligned, threads_);
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    if (const auto tiling = transposition_ ? transposition_->tiling(launch) : std::nullopt) {
      launcher.launch(launcher.function(transposed() + tiling->variant, "transpose"),
                      {tiling->blocks, Transposition::threads}, tiling->rows, tiling->columns, tiling->tile_columns);
      return;
    }
    Variant variant = nothing_aligned;
    if (outputs_aligned(*kernel_, launch, aligned_.width())) {
      variant = aligned_.admits(launch) ? all_aligned : stores_aligned;
    }
    const Int size = value_at(kernel_->graph, map_->size.bound, launch);
    const bool tries_sheets = size >= fewest_in_sheets_ && (variant != all_aligned || !suits_vectors_);
    if (tries_sheets && launch_sheets(launcher, launch)) return;
    launcher.launch(launcher.function(variant, "map"), {divide_up(size, Int{threads_} * aligned_.width()), threads_});
  }

 private:
  /// Each view has a variant from `in_sheets` on, and the transposition's follow.
  static constexpr Variant nothing_aligned = 0, stores_aligned = 1, all_aligned = 2, in_sheets = 3;
  [[nodiscard]] Variant transposed() const { return in_sheets + views_.size(); }

  bool launch_sheets(Launcher& launcher, const runtime::Launch& launch) const {
    for (std::size_t k = 0; k < views_.size(); ++k) {
      const auto shape = views_[k].shape(launch);
      if (!shape || !sheet_ || !sheet_->suits(*shape)) continue;
      sheet_->launch(launcher, in_sheets + k, *shape);
      return true;
    }
    return false;
  }

  KernelPtr kernel_;
  const ir::MapKernel* map_;
  Lanes aligned_;
  std::optional<Sheet> sheet_;
  std::vector<MatrixView> views_;
  std::unique_ptr<Transposition> transposition_;
  bool suits_vectors_;
  int threads_;
  Int fewest_in_sheets_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::MapKernel& map, const Limits& limits) {
  return std::make_unique<MapGenerator>(kernel, map, limits);
}

}  // namespace accel::cuda
