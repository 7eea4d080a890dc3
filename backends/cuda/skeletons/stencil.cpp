// Generates and launches the stencil kernel of device/stencil.cuh.
#include <map>

#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/taps.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view stencil_text =
#include "embedded/cuda_stencil.inc"
    ;

/// The box of offsets at which one input is read.
struct Reach {
  Offset low, high;
};

std::map<std::uint64_t, Reach> reaches_of(const std::vector<Tap>& taps) {
  std::map<std::uint64_t, Reach> reaches;
  for (const Tap& tap : taps) {
    Reach& reach = reaches.try_emplace(tap.input, Reach{tap.offset, tap.offset}).first->second;
    for (std::size_t axis = 0; axis < tap.offset.size(); ++axis) {
      reach.low[axis] = std::min(reach.low[axis], tap.offset[axis]);
      reach.high[axis] = std::max(reach.high[axis], tap.offset[axis]);
    }
  }
  return reaches;
}

class StencilGenerator final : public Generator {
 public:
  StencilGenerator(KernelPtr kernel, const ir::StencilKernel& stencil, const Limits& limits)
      : kernel_(std::move(kernel)),
        stencil_(&stencil),
        taps_(find_taps(kernel_->graph, stencil, codegen::unconditional_reads(kernel_->graph, stencil.interior))),
        reaches_(reaches_of(taps_)),
        threads_(limits.small_tiles ? 64 : 128),
        // A smaller grid fills the device only with a thread for each cell.
        fewest_cells_(limits.small_tiles ? 64 : Int{limits.multiprocessors} * limits.threads_per_multiprocessor) {
    const int natural = natural_width(kernel_->graph, stencil.interior, stencil.indices.back(), kernel_->outputs);
    patches_[aligned] = choose_patch(natural);
    // Without vectors, neighbouring lanes take neighbouring words.
    patches_[unaligned] = choose_patch(rank() == 1 ? natural : std::max(1, natural / 4));
  }

  [[nodiscard]] Variant general_variant() const override { return unaligned; }

  [[nodiscard]] std::string source(Variant variant) const override {
    Source source(*kernel_, stencil_text);
    source.record("Index", stencil_->indices);
    source.record("Values", stencil_->values);
    source.function("Edge", "Values", stencil_->values, {{"index", stencil_->indices, "Index"}});
    source.outputs("Outputs", "Values", stencil_->values.size(), variant == aligned);

    std::string extras = "i64 edge_cells, i64 patches";
    std::string body = cat("const Box<", rank(), "> box{");
    for (const char* bound : {"extent", "begin", "end"}) {
      body += "{";
      for (std::size_t axis = 0; axis < rank(); ++axis) {
        extras += cat(", i64 ", bound, axis);
        body += cat(bound, axis, ", ");
      }
      body += "}, ";
    }
    body += cat("};\nconst i64 number = block_index() * ", threads_, " + thread_index();\n",
                "if (number < edge_cells) stencil_edge_cell<Edge, Index, Outputs>(a, faults, box, number);");
    if (variant != edges_only) {
      describe_interior(source, variant);
      body += cat("\nconst i64 patch = number - divide_up<i64>(edge_cells, ", threads_, ") * ", threads_, ";\n",
                  "if (u64(patch) < u64(patches)) stencil_patch<Interior, Index, Outputs, Patch, Windows>(a, faults, "
                  "box, patch);");
    }
    source.entry("stencil", threads_, 3, extras, body);
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    std::vector<std::uint64_t> words(2 + 3 * rank());
    const std::span<std::uint64_t> extents = std::span(words).subspan(2, rank());
    const std::span<std::uint64_t> box = std::span(words).subspan(2 + rank());
    Int cells = 1;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const Int extent = value_at(kernel_->graph, stencil_->extents[axis], launch);
      extents[axis] = extent;
      cells *= extent;
    }

    Variant variant = is_aligned(launch, static_cast<Int>(extents.back())) ? aligned : unaligned;
    Int inside = cells < fewest_cells_ ? 0 : 1;
    Int patches = 1;
    for (std::size_t axis = 0; axis < rank() && inside > 0; ++axis) {
      const auto extent = static_cast<Int>(extents[axis]);
      const std::size_t from_last = rank() - 1 - axis;
      const Int step = from_last < 3 ? patches_[variant][2 - from_last] : 1;
      const Int grain = from_last == 0 ? step : 1;
      const Int begin = round_up(std::min(stencil_->before[axis], extent), grain);
      const Int end = extent / grain * grain - round_up(std::min(stencil_->after[axis], extent), grain);
      box[axis] = begin;
      box[rank() + axis] = end;
      inside *= end - begin < step ? 0 : end - begin;
      patches *= from_last == 0 ? extent / step : divide_up(end - begin, step);
    }
    if (inside == 0) {
      variant = edges_only;
      patches = 0;
      std::ranges::fill(box, 0);
    }
    words[0] = cells - inside;
    words[1] = patches;
    launcher.launch_words(launcher.function(variant, "stencil"),
                          {divide_up(cells - inside, threads_) + divide_up(patches, threads_), threads_}, words);
  }

 private:
  static constexpr Variant unaligned = 0, aligned = 1, edges_only = 2;

  [[nodiscard]] std::size_t rank() const { return stencil_->extents.size(); }

  /// The planes, rows and width of a patch: as many cells as the code's size allows, along the axes that share reads.
  [[nodiscard]] Offset choose_patch(int widest) const {
    const int cells = affordable_copies(kernel_->graph, stencil_->interior, 128, 4096);
    const int width = std::min(cells, widest);
    if (rank() == 1) return {1, 1, width};
    const bool deep =
        std::ranges::any_of(reaches_, [](const auto& input) { return input.second.low[0] != input.second.high[0]; });
    const int lines = std::min(cells / width, deep || width == 1 ? 16 : 8);
    const int planes = std::min(lines, deep ? 2 : 1);
    return {planes, std::min(lines / planes, deep ? 4 : width == 1 ? 16 : 8), width};
  }

  [[nodiscard]] bool is_aligned(const runtime::Launch& launch, Int row_length) const {
    const int width = patches_[aligned][2];
    const auto input_aligned = [&](const auto& input) {
      return input.first >= launch.inputs.size() || reinterpret_cast<std::uintptr_t>(launch.inputs[input.first]) %
                                                            (size_of(kernel_->inputs[input.first]) * width) ==
                                                        0;
    };
    return (rank() == 1 || row_length % width == 0) && outputs_aligned(*kernel_, launch, width) &&
           std::ranges::all_of(reaches_, input_aligned);
  }

  void describe_interior(Source& source, Variant variant) const {
    const auto [planes, rows, width] = patches_[variant];
    const ir::Ids reads = reads_of(taps_);
    source.record("Taps", reads);
    source.function("Interior", "Values", stencil_->interior,
                    {{"index", stencil_->indices, "Index"}, {"taps", reads, "Taps"}});
    source.append(cat("struct Patch {\nstatic constexpr int planes = ", planes, ", rows = ", rows, ", width = ", width,
                      ", ahead = ", 8, ";\nstatic constexpr Access access = Outputs::access;\n};\nstruct Windows {\n"));
    std::string visits;
    for (const auto& [input, reach] : reaches_) {
      source.append(cat("Window<", codegen::type_name(kernel_->inputs[input]), ", Patch"));
      for (std::size_t axis = 0; axis < reach.low.size(); ++axis)
        source.append(cat(", ", reach.low[axis], ", ", reach.high[axis]));
      source.append(cat("> w", input, ";\n"));
      visits += cat("f(w", input, ", a.in", input, ");\n");
    }
    source.append(cat("template <class F>\nACCEL_DEVICE void each(const Parameters& a, F f) {\n", visits,
                      "}\nACCEL_DEVICE Taps taps(int z, int y, int x) const {\nreturn {\n"));
    for (const Tap& tap : taps_) {
      source.append(
          cat("w", tap.input, ".at(z + ", tap.offset[0], ", y + ", tap.offset[1], ", x + ", tap.offset[2], "),\n"));
    }
    source.append("};\n}\n};\n");
  }

  KernelPtr kernel_;
  const ir::StencilKernel* stencil_;
  std::vector<Tap> taps_;
  std::map<std::uint64_t, Reach> reaches_;
  int threads_;
  Int fewest_cells_;
  std::array<Offset, 2> patches_{};
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::StencilKernel& stencil, const Limits& limits) {
  return std::make_unique<StencilGenerator>(kernel, stencil, limits);
}

}  // namespace accel::cuda
