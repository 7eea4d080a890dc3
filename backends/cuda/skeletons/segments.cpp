// SegmentKernel: gives each warp an equal number of elements and segments together.
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/tiling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view segments_text =
#include "embedded/cuda_segments.inc"
    ;

class SegmentGenerator final : public Generator {
 public:
  SegmentGenerator(KernelPtr kernel, const ir::SegmentKernel& segments, const Limits& limits)
      : kernel_(std::move(kernel)),
        segments_(&segments),
        limits_(limits),
        value_bytes_(record_bytes(graph(), reduction().elements)),
        threads_(block_threads(value_bytes_, limits)),
        gathers_(Lanes(graph(), reduction().elements, {reduction().position}, 1, false).gathers()),
        tiling_(choose()),
        lanes_(graph(), reduction().elements, {reduction().position}, tiling_.width) {}

  [[nodiscard]] Variant general_variant() const override { return 0; }

  [[nodiscard]] std::string source(Variant variant) const override {
    const Lanes& lanes = lanes_[is_aligned(variant)];
    Source source(*kernel_, segments_text);
    source.record("Value", reduction().elements);
    source.record("Result", segments_->values);
    source.combiner("Combine", "Value", reduction().combiner);
    source.reads("Reads", lanes, Reuse::unlikely);
    source.lane_function("Elements", "Value", reduction().elements, lanes, "Reads");
    source.function("Results", "Result", segments_->values,
                    {{"segment", {segments_->segment}}, {"total", reduction().totals, "Value"}});
    source.outputs("Outputs", "Result", segments_->values.size(), false);
    source.entry("segments", threads_, resident_blocks(),
                 "i64 count, i64 size, i64 stretch, i64 ahead, u32* counters, Status<Value>* leftovers, i64 clears",
                 cat("SegmentFold<Elements, Combine, Results, Outputs, SegmentPath<",
                     codegen::type_name(graph()[segments_->offsets].type), ">, ", threads_, ", ", tiling_.depth,
                     ">::run(a, faults, {a.in", graph()[segments_->offsets].imm,
                     ", count, size}, int(stretch), int(ahead), counters, leftovers, clears != 0);"));
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int count = value_at(graph(), segments_->segments, launch);
    const Int size = value_at(graph(), segments_->size, launch);
    // Each warp has to search for its stretch, so there is one wave of them.
    const Int block_warps = threads_ / warp_size;
    const Int wave = block_warps * resident_blocks() * limits_.multiprocessors;
    const Int stretch =
        std::clamp<Int>(divide_up(size + count, wave), 2 * warp_size * tiling_.elements(), longest_stretch);
    const Int blocks = divide_up(divide_up(size + count, stretch), block_warps);
    const Function& function = launcher.function(variant_of(0, lanes_.admits(launch)), "segments");

    // The counters need no clearing beforehand, which would cost as much as a launch.
    constexpr Int own_counters = 4;  // It uses two; a Status is aligned to 16 bytes.
    const Int leftover_bytes = blocks * block_warps * status_bytes(value_bytes_);
    const bool in_counters = leftover_bytes / 4 + own_counters <= static_cast<Int>(Launcher::counter_count);
    std::uint32_t* const counters = launcher.counters();
    void* leftovers = nullptr;
    if (!in_counters) {
      leftovers = launcher.zeroed_scratch(leftover_bytes);
    } else if (counters != nullptr) {
      leftovers = counters + own_counters;
    }
    // Scattered reads need L2 for themselves, so nothing is prefetched beside them.
    launcher.launch(function, {blocks, threads_}, count, size, stretch, gathers_ ? 0 : 1, counters, leftovers,
                    in_counters);
  }

 private:
  static constexpr Int longest_stretch = Int{1} << 30;

  [[nodiscard]] int resident_blocks() const {
    const Int held = (streamed_bytes() + value_bytes_) * tiling_.elements() / 2 +
                     4 * register_bytes(graph(), reduction().elements) + 64;
    return resident_goal(held, threads_, limits_);
  }

  [[nodiscard]] const ir::Graph& graph() const { return kernel_->graph; }
  [[nodiscard]] const ir::Reduction& reduction() const { return segments_->reduction; }

  [[nodiscard]] Int streamed_bytes() const { return bytes_read(graph(), reduction().elements, reduction().position); }

  [[nodiscard]] Tiling choose() const {
    const ir::Ids& elements = reduction().elements;
    const int width = natural_width(graph(), elements, reduction().position);
    const Int held = std::max(streamed_bytes() * 2 / 3, value_bytes_);
    return choose_tiling(graph(), joined(elements, reduction().combiner.results),
                         {width, std::min(8, most_flags / width), held, gathers_ ? 64 : 128}, limits_);
  }

  KernelPtr kernel_;
  const ir::SegmentKernel* segments_;
  Limits limits_;
  Int value_bytes_;
  int threads_;
  bool gathers_;
  Tiling tiling_;
  LaneChoice lanes_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SegmentKernel& segments, const Limits& limits) {
  return std::make_unique<SegmentGenerator>(kernel, segments, limits);
}

}  // namespace accel::cuda
