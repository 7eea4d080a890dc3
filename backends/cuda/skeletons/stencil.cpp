// Generates and launches the stencil kernel of device/stencil.cuh.
#include <accel/error.hpp>

#include <deque>
#include <mutex>

#include "cuda/skeletons/layers.hpp"
#include "cuda/skeletons/pairs.hpp"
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
    patches_[shifted] = choose_patch(std::max(1, natural / 2));
    can_shift_ = natural >= 8 && patches_[shifted][2] >= 4;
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

    std::string extras = "i64 edge_cells, i64 patches, i64 leading, i64 share";
    std::string body = Box::declare(extras, rank());
    body += cat("const StencilBlock block(leading, share);\nconst i64 number = block.number * ", threads_,
                " + thread_index();\n",
                "if (block.is_edge) stencil_edge_cell<Edge, Index, Outputs>(a, faults, box, number, edge_cells);");
    if (variant != edges_only) {
      write_interior(source, variant);
      body += cat("\nelse stencil_patch<Interior, Index, Outputs, Patch, Windows, ", prefetch_lead(variant),
                  ">(a, faults, box, number, patches);");
    }
    source.entry("stencil", threads_, resident_blocks(variant), extras, body);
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
    Int patches = cover(box, layout);
    if (patches == 0 && box.extent.back() >= Int{warp_size} * patches_[few_rows][2]) {
      layout = few_rows;
      patches = cover(box, few_rows);
    }
    if (layers_.suit(box, layout == aligned, fewest_cells())) {
      layers_.launch(launcher, layers, box, threads_);
    } else {
      launch_patches(launcher, patches == 0 ? edges_only : layout, box, patches);
    }
  }

 private:
  static constexpr Variant unaligned = 0, aligned = 1, short_rows = 2, few_rows = 3, shifted = 4, edges_only = 5,
                           layers = 6, first_of_rounds = 7;
  static constexpr int lines_ahead = 8;

  [[nodiscard]] std::size_t rank() const { return stencil_->extents.size(); }

  void launch_patches(Launcher& launcher, Variant layout, const Box& box, Int patches) const {
    const Int edge_cells = box.count_outside();
    const Int edge_blocks = divide_up(edge_cells, threads_);
    const Int patch_blocks = divide_up(patches, layout == shifted ? threads_ - threads_ / warp_size : threads_);
    // The cells at the ends of rows are numbered last.
    Box whole_rows = box;
    whole_rows.begin.back() = 0;
    whole_rows.end.back() = box.extent.back();
    const Int leading = patches == 0 ? edge_blocks : whole_rows.count_outside() / threads_;
    const Int spread = edge_blocks - leading;
    const Int share = spread == 0 ? 0 : divide_up(spread << 32, spread + patch_blocks);
    std::vector<std::uint64_t> words;
    for (const Int word : {edge_cells, patches, leading, share}) words.push_back(static_cast<std::uint64_t>(word));
    box.append_to(words);
    launcher.launch_words(launcher.function(layout, "stencil"), {edge_blocks + patch_blocks, threads_}, words);
  }

  void write_interior(Source& source, Variant variant) const {
    const Offset& patch = patches_.at(variant);
    const bool by_words = variant == aligned || variant == shifted;
    const auto pairs =
        by_words && patch[2] >= 8 ? pair_function(kernel_->graph, stencil_->interior, windows_.reads()) : std::nullopt;
    if (pairs) source.append(*pairs);
    const char* const access = variant == aligned ? "aligned" : variant == shifted ? "straddling" : "by_lane";
    windows_.describe(source, patch, variant == shifted ? lines_ahead / 2 : lines_ahead, access, pairs.has_value());
    if (pairs) return;
    source.function("Interior", "Values", stencil_->interior,
                    {{"index", stencil_->indices, "Index"}, {"taps", windows_.reads(), "Taps"}});
  }

  /// In cells. A patch that computes much for each byte has too few loads in flight to keep memory busy. For the
  /// others, a prefetch only adds to the work of L2.
  [[nodiscard]] Int prefetch_lead(Variant variant) const {
    if (variant != aligned && variant != shifted) return 0;
    const Int bytes = windows_.bytes() + record_bytes(kernel_->graph, stencil_->values);
    const bool is_heavy = bytes <= 4 || 2 * windows_.count_shared_operations(stencil_->interior) >= 5 * bytes;
    return is_heavy ? round_up(static_cast<Int>(limits_.l2_bytes) / 4 / bytes, 128) : 0;
  }

  /// Shifted patches are narrow, so only many of them keep memory busy. A small stencil has the registers for that.
  [[nodiscard]] int resident_blocks(Variant variant) const {
    const ir::Ids taps = windows_.reads();
    const bool is_small =
        taps.size() <= 9 && !windows_.are_deep() && count_operations(kernel_->graph, stencil_->interior, taps) <= 48;
    return variant == shifted && is_small ? 7 : 3;
  }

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
    if (can_shift_ && row_length >= (limits_.small_tiles ? 48 : 768)) return shifted;
    return rank() > 2 && row_length < warp_size / 2 ? short_rows : unaligned;
  }

  /// A smaller grid fills the device only with a thread for each cell.
  [[nodiscard]] Int fewest_cells() const {
    return limits_.small_tiles ? 64 : Int{limits_.multiprocessors} * limits_.threads_per_multiprocessor;
  }

  /// Sets an empty box to the interior, if patches suit the grid, and returns how many they are.
  Int cover(Box& box, Variant layout) const {
    const Offset& patch = patches_.at(layout);
    if (box.count_outside() < fewest_cells()) return 0;
    Box interior = box;
    Int patches = 1;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const Int extent = box.extent[axis];
      const std::size_t from_last = rank() - 1 - axis;
      const Int step = from_last < patch.size() ? patch.at(patch.size() - 1 - from_last) : 1;
      const Int grain = from_last == 0 ? step : 1;
      // Loads by words reach a little beyond the cells that they are for.
      const bool by_words = from_last == 0 && layout == shifted;
      interior.begin[axis] = round_up(std::min(stencil_->before[axis], extent) + (by_words ? 3 : 0), grain);
      interior.end[axis] =
          extent / grain * grain - round_up(std::min(stencil_->after[axis], extent) + (by_words ? 7 : 0), grain);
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
  std::array<Offset, 5> patches_{};
  bool can_shift_ = false;  ///< Elements are narrow, so that going one by one is slow.
  mutable std::mutex finding_rounds_;
  mutable std::deque<Rounds> rounds_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::StencilKernel& stencil, const Limits& limits) {
  constexpr std::size_t most_axes = (most_extras - 4) / 3;  // A launch passes a box and four more words.
  if (stencil.extents.size() > most_axes) {
    throw ProgramError(cat("stencil: the array has ", stencil.extents.size(), " axes, but a GPU takes at most ",
                           most_axes, "; reshape it to fewer"));
  }
  return std::make_unique<StencilGenerator>(kernel, stencil, limits);
}

}  // namespace accel::cuda
