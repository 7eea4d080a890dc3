// Generates and launches the element-wise kernels of device/map.cuh.
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/transposition.hpp"
#include "cuda/skeletons/tune.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view map_text =
#include "embedded/cuda_map.inc"
    ;

Lanes aligned_map_lanes(const ir::Kernel& kernel, const ir::MapKernel& map) {
  const int natural = natural_width(kernel.graph, map.values, map.index, kernel.outputs);
  return {kernel.graph, map.values, {map.index}, affordable_copies(kernel.graph, map.values, natural, 1024), true};
}

class MapGenerator final : public Generator {
 public:
  MapGenerator(KernelPtr kernel, const ir::MapKernel& map, const Limits& limits)
      : kernel_(std::move(kernel)),
        map_(&map),
        aligned_(aligned_map_lanes(*kernel_, map)),
        transposition_(Transposition::find(*kernel_, map, limits)),
        row_length_(has_loop(kernel_->graph, map.values) ? row_length_of(kernel_->graph, map) : ir::no_id),
        threads_(limits.small_tiles ? 64 : TUNE(MAP_THREADS, 256)) {}

  [[nodiscard]] Variant general_variant() const override { return nothing_aligned; }

  [[nodiscard]] std::string source(Variant variant) const override {
    if (variant >= transposed) return transposition_->source(map_text, variant - transposed);
    const Lanes lanes =
        variant == all_aligned ? aligned_ : Lanes(kernel_->graph, map_->values, {map_->index}, aligned_.width(), false);
    Source source(*kernel_, map_text);
    source.record("Values", map_->values);
    source.reads("Reads", lanes, TUNE(MAP_LOAD, 0) != 0 ? Reuse::unlikely : Reuse::likely);
    source.lane_function("Body", "Values", map_->values, lanes, "Reads");
    source.outputs("Outputs", "Values", map_->values.size(), variant != nothing_aligned,
                   TUNE(MAP_STORE, 0) != 0 ? Reuse::unlikely : Reuse::likely);
    source.size("size_of_map", map_->size.actual);
    const std::string call = cat("<Body, Outputs, ", threads_);
    if (variant == in_bands) {
      source.entry("map", threads_, 0, "i64 columns",
                   cat("map_bands", call, ", ", band_rows, ">(a, faults, size_of_map(a), columns);"));
    } else {
      source.entry("map", threads_, 0, "", cat("map_vectors", call, ">(a, faults, size_of_map(a));"));
    }
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    if (const auto tiling = transposition_ ? transposition_->tiling(launch) : std::nullopt) {
      launcher.launch(launcher.function(transposed + tiling->variant, "transpose"),
                      {tiling->blocks, Transposition::threads}, tiling->rows, tiling->columns);
      return;
    }
    const Int size = value_at(kernel_->graph, map_->size.bound, launch);
    if (const Int columns = row_length_ == ir::no_id ? 0 : value_at(kernel_->graph, row_length_, launch);
        columns >= threads_) {
      const Int bands = divide_up(divide_up(size, columns), band_rows);
      if (bands >= fewest_bands && bands <= most_bands) {
        const Grid grid{divide_up(columns, threads_ / band_rows), threads_, 0, static_cast<int>(bands)};
        launcher.launch(launcher.function(in_bands, "map"), grid, columns);
        return;
      }
    }
    Variant variant = nothing_aligned;
    if (outputs_aligned(*kernel_, launch, aligned_.width())) {
      variant = aligned_.admits(launch) ? all_aligned : stores_aligned;
    }
    launcher.launch(launcher.function(variant, "map"), {divide_up(size, Int{threads_} * aligned_.width()), threads_});
  }

 private:
  static constexpr Variant nothing_aligned = 0, stores_aligned = 1, all_aligned = 2, in_bands = 3, transposed = 4;
  static constexpr Int fewest_bands = 4, most_bands = 65535;
  const int band_rows = TUNE(BAND, 4);

  KernelPtr kernel_;
  const ir::MapKernel* map_;
  Lanes aligned_;
  std::unique_ptr<Transposition> transposition_;
  ir::Id row_length_;  ///< Only of a map with a loop.
  int threads_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::MapKernel& map, const Limits& limits) {
  return std::make_unique<MapGenerator>(kernel, map, limits);
}

}  // namespace accel::cuda
