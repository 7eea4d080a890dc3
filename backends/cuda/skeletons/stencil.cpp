// Generates and launches the stencil kernel of device/stencil.cuh.
#include <deque>
#include <mutex>

#include "cuda/skeletons/layers.hpp"
#include "cuda/skeletons/rounds.hpp"
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view stencil_text =
#include "embedded/cuda_stencil.inc"
    ;

class StencilGenerator final : public Generator {
 public:
  StencilGenerator(KernelPtr kernel, const ir::StencilKernel& stencil, const Limits& limits)
      : kernel_(std::move(kernel)),
        stencil_(&stencil),
        limits_(limits),
        windows_(*kernel_, loadable_taps(kernel_->graph, stencil)),
        threads_(limits.small_tiles ? 64 : 128),
        layers_(*kernel_, stencil) {
    const int natural = natural_width(kernel_->graph, stencil.interior, stencil.indices.back(), kernel_->outputs);
    patches_[aligned] = choose_patch(natural);
    // Without vectors, neighbouring lanes take neighbouring words.
    patches_[unaligned] = choose_patch(rank() == 1 ? natural : std::max(1, natural / 4));
    // Patches that are one row high leave the lanes of a warp side by side, however short the rows.
    patches_[short_rows] = {std::min(8, patches_[unaligned][0] * patches_[unaligned][1]), 1, 1};
    patches_[few_rows] = {1, 1, patches_[aligned][2]};
  }

  [[nodiscard]] Variant general_variant() const override { return unaligned; }

  [[nodiscard]] std::string source(Variant variant) const override {
    if (variant >= first_of_rounds) {
      const std::lock_guard lock(finding_rounds_);
      return rounds_.at((variant - first_of_rounds) / Rounds::variants).source(variant);
    }
    if (variant == layers) return layers_.source(stencil_text, threads_);
    Source source(*kernel_, stencil_text);
    const Argument index{"index", stencil_->indices, "Index"};
    source.record("Index", stencil_->indices);
    source.record("Values", stencil_->values);
    source.function("Edge", "Values", stencil_->values, {index});
    source.outputs("Outputs", "Values", stencil_->values.size(), variant == aligned);

    std::string extras = "i64 edge_cells, i64 patches";
    std::string body = Box::declare(extras, rank());
    body += cat("const i64 number = block_index() * ", threads_, " + thread_index();\n",
                "if (number < edge_cells) stencil_edge_cell<Edge, Index, Outputs>(a, faults, box, number);");
    if (variant != edges_only) {
      windows_.describe(source, patches_.at(variant), lines_ahead, variant == aligned);
      source.function("Interior", "Values", stencil_->interior, {index, {"taps", windows_.reads(), "Taps"}});
      body += cat("\nconst i64 patch = number - divide_up<u64>(edge_cells, ", threads_, ") * ", threads_, ";\n",
                  "if (u64(patch) < u64(patches)) stencil_patch<Interior, Index, Outputs, Patch, Windows>(a, faults, "
                  "box, patch);");
    }
    source.entry("stencil", threads_, 3, extras, body);
    return std::move(source).text();
  }

  [[nodiscard]] Int most_rounds(std::span<const ir::Bits> scalars,
                                std::span<const std::size_t> fed_inputs) const override {
    return rounds(fed_inputs).most(extents_at({.scalars = scalars}));
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    Box box(extents_at(launch));
    if (launch.rounds > 1) {
      rounds(launch.fed_inputs).launch(launcher, launch, box.extent);
      return;
    }
    Variant layout = layout_for(launch, box.extent.back());
    Int patches = cover(box, patches_.at(layout));
    if (patches == 0 && box.extent.back() >= Int{warp_size} * patches_[few_rows][2]) {
      layout = few_rows;
      patches = cover(box, patches_[few_rows]);
    }
    const Int edge_cells = box.count_outside();
    if (layers_.suit(box, fewest_cells())) {
      layers_.launch(launcher, layers, box, threads_);
      return;
    }
    std::vector words{static_cast<std::uint64_t>(edge_cells), static_cast<std::uint64_t>(patches)};
    box.append_to(words);
    launcher.launch_words(launcher.function(patches == 0 ? edges_only : layout, "stencil"),
                          {divide_up(edge_cells, threads_) + divide_up(patches, threads_), threads_}, words);
  }

 private:
  static constexpr Variant unaligned = 0, aligned = 1, short_rows = 2, few_rows = 3, edges_only = 4, layers = 5,
                           first_of_rounds = 6;
  static constexpr int lines_ahead = 8;

  [[nodiscard]] std::size_t rank() const { return stencil_->extents.size(); }

  [[nodiscard]] std::vector<Int> extents_at(const runtime::Launch& launch) const {
    std::vector<Int> extents(rank());
    std::ranges::transform(stencil_->extents, extents.begin(),
                           [&](ir::Id extent) { return value_at(kernel_->graph, extent, launch); });
    return extents;
  }

  /// Loops that feed the outputs back in different ways may share a kernel.
  [[nodiscard]] const Rounds& rounds(std::span<const std::size_t> fed) const {
    const std::lock_guard lock(finding_rounds_);
    const auto known =
        std::ranges::find_if(rounds_, [&](const Rounds& way) { return std::ranges::equal(way.fed(), fed); });
    if (known != rounds_.end()) return *known;
    return rounds_.emplace_back(RoundState{kernel_.get(), stencil_, {fed.begin(), fed.end()}}, limits_,
                                first_of_rounds + rounds_.size() * Rounds::variants);
  }

  /// The planes, rows and width of a patch: as many cells as the code's size allows, along the axes that share reads.
  [[nodiscard]] Offset choose_patch(int widest) const {
    const int cells = affordable_copies(kernel_->graph, stencil_->interior, 128, 16384);
    const int width = std::min(cells, widest);
    if (rank() == 1) return {1, 1, width};
    const bool deep = windows_.are_deep();
    const int lines = std::min(cells / width, deep || width == 1 ? 16 : 8);
    const int planes = std::min(lines, deep ? 2 : 1);
    return {planes, std::min(lines / planes, deep ? 4 : lines), width};
  }

  [[nodiscard]] Variant layout_for(const runtime::Launch& launch, Int row_length) const {
    const int width = patches_[aligned][2];
    // Cells at the edge are slow, and vectors add to them.
    const Int edge = round_up(stencil_->before.back(), width) + round_up(stencil_->after.back(), width);
    const bool whole_rows =
        rank() == 1 || (row_length % width == 0 && (edge * 16 <= row_length || limits_.small_tiles));
    if (whole_rows && outputs_aligned(*kernel_, launch, width) && windows_.are_aligned(launch, width)) return aligned;
    return rank() > 2 && row_length < warp_size / 2 ? short_rows : unaligned;
  }

  /// A smaller grid fills the device only with a thread for each cell.
  [[nodiscard]] Int fewest_cells() const {
    return limits_.small_tiles ? 64 : Int{limits_.multiprocessors} * limits_.threads_per_multiprocessor;
  }

  /// Sets an empty box to the interior, if patches suit the grid, and returns how many they are.
  Int cover(Box& box, const Offset& patch) const {
    if (box.count_outside() < fewest_cells()) return 0;
    Box interior = box;
    Int patches = 1;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const Int extent = box.extent[axis];
      const std::size_t from_last = rank() - 1 - axis;
      const Int step = from_last < patch.size() ? patch.at(patch.size() - 1 - from_last) : 1;
      const Int grain = from_last == 0 ? step : 1;
      interior.begin[axis] = round_up(std::min(stencil_->before[axis], extent), grain);
      interior.end[axis] = extent / grain * grain - round_up(std::min(stencil_->after[axis], extent), grain);
      const Int length = interior.end[axis] - interior.begin[axis];
      if (length < step) return 0;
      patches *= from_last == 0 ? extent / step : divide_up(length, step);
    }
    box = std::move(interior);
    return patches;
  }

  KernelPtr kernel_;
  const ir::StencilKernel* stencil_;
  Limits limits_;
  Windows windows_;
  int threads_;
  Layers layers_;
  std::array<Offset, 4> patches_{};
  mutable std::mutex finding_rounds_;
  mutable std::deque<Rounds> rounds_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::StencilKernel& stencil, const Limits& limits) {
  return std::make_unique<StencilGenerator>(kernel, stencil, limits);
}

}  // namespace accel::cuda
