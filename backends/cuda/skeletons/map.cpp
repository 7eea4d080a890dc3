// MapKernel: chooses between vectors, seams, sheets and the tiles of a transposition.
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

constexpr std::string_view seams_text =
#include "embedded/cuda_seams.inc"
    ;

Lanes aligned_map_lanes(const ir::Kernel& kernel, const ir::MapKernel& map) {
  int natural = natural_width(kernel.graph, map.values, map.index, kernel.outputs);
  if (natural > 8 && mostly_skips(kernel.graph, map.values, {map.index})) natural = 8;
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

/// For narrow elements, which sheets move one by one. Many unaligned reads are better shared between a sheet's cells.
std::optional<Lanes> lanes_over_seams(const MatrixView& view, int width) {
  if (width < 8) return std::nullopt;
  Lanes lanes(view.kernel.graph, view.values, {view.column, view.row, true}, width, false);
  if (lanes.reads().size() > 2 || reads_lane_by_lane(view.kernel.graph, view.values, lanes)) return std::nullopt;
  return lanes;
}

std::string seams_source(const MatrixView& view, const Lanes& lanes, int threads) {
  Source source(view.kernel, seams_text);
  source.record("Values", view.values);
  source.reads("Reads", lanes);
  source.lane_function("Cells", "Values", view.values, lanes, "Reads");
  source.outputs("Outputs", "Values", view.values.size(), true);
  source.entry("map", threads, 0, "i64 rows, i64 columns",
               cat("map_over_seams<Cells, Outputs, ", threads, ">(a, faults, rows, columns);"));
  return std::move(source).text();
}

class MapGenerator final : public Generator {
 public:
  MapGenerator(KernelPtr kernel, const ir::MapKernel& map, const Limits& limits)
      : kernel_(std::move(kernel)),
        map_(&map),
        aligned_(aligned_map_lanes(*kernel_, map)),
        interleaving_(aligned_.width() > 4 ? Interleaving::find(kernel_->graph, map) : std::nullopt),
        sheet_(sheet_for(kernel_->graph, map, aligned_.width())),
        views_(sheet_ ? matrix_views(*kernel_, map) : std::vector<MatrixView>{}),
        transposition_(has_loop(kernel_->graph, map.values) ? nullptr : Transposition::find(views_, limits)),
        suits_vectors_(aligned_.width() > 1 && !reads_lane_by_lane(kernel_->graph, map.values, aligned_)),
        threads_(limits.small_tiles ? 64 : 128),
        fewest_between_seams_(limits.small_tiles ? 2 : 16),
        fewest_in_sheets_(limits.small_tiles ? 2048 : 1 << 18) {
    for (const MatrixView& view : views_) seams_.push_back(lanes_over_seams(view, aligned_.width()));
  }

  [[nodiscard]] Variant general_variant() const override { return nothing_aligned; }

  [[nodiscard]] std::string source(Variant variant) const override {
    if (variant >= transposed()) return transposition_->source(variant - transposed());
    if (variant >= over_seams()) {
      return seams_source(views_[variant - over_seams()], seams_[variant - over_seams()].value(), threads_);
    }
    if (variant >= in_sheets) return sheet_.value().source(views_[variant - in_sheets], sheets_text);
    if (variant >= by_records) {
      return vector_map_source(
          *kernel_, *map_, aligned_, true, threads_,
          {interleaving_.value().reads, static_cast<int>(variant - by_records) + Interleaving::least_stride});
    }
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
    if (tries_sheets && variant != nothing_aligned && launch_seams(launcher, launch)) return;
    if (tries_sheets && launch_sheets(launcher, launch)) return;
    if (variant == all_aligned && interleaving_ && size >= fewest_in_sheets_) {
      const auto stride = interleaving_->stride_at(*kernel_, launch, aligned_.width());
      if (stride) variant = by_records + *stride - Interleaving::least_stride;
    }
    launcher.launch(launcher.function(variant, "map"), {divide_up(size, Int{threads_} * aligned_.width()), threads_});
  }

 private:
  /// Each stride has a variant from `by_records` on. Each view has a variant from `in_sheets` on and another from
  /// `over_seams` on, and the transposition's follow.
  static constexpr Variant nothing_aligned = 0, stores_aligned = 1, all_aligned = 2, by_records = 3,
                           in_sheets = by_records + Interleaving::most_stride - Interleaving::least_stride + 1;
  [[nodiscard]] Variant over_seams() const { return in_sheets + views_.size(); }
  [[nodiscard]] Variant transposed() const { return over_seams() + views_.size(); }

  bool launch_seams(Launcher& launcher, const runtime::Launch& launch) const {
    for (std::size_t k = 0; k < views_.size(); ++k) {
      const auto shape = views_[k].shape(launch);
      if (!shape || !seams_[k] || (*shape)[1] < Int{aligned_.width()} * fewest_between_seams_) continue;
      const auto [rows, columns] = *shape;
      launcher.launch(launcher.function(over_seams() + k, "map"),
                      {divide_up(rows * columns, Int{threads_} * aligned_.width()), threads_}, rows, columns);
      return true;
    }
    return false;
  }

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
  std::optional<Interleaving> interleaving_;  ///< Only for narrow elements: the caches serve wider ones well enough.
  std::optional<Sheet> sheet_;
  std::vector<MatrixView> views_;
  std::vector<std::optional<Lanes>> seams_;  ///< For each view.
  std::unique_ptr<Transposition> transposition_;
  bool suits_vectors_;
  int threads_;
  Int fewest_between_seams_;  ///< In vectors.
  Int fewest_in_sheets_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::MapKernel& map, const Limits& limits) {
  return std::make_unique<MapGenerator>(kernel, map, limits);
}

}  // namespace accel::cuda
