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
    const Int held = (streamed_bytes() + value_bytes_) * tiling_.elements() / (lanes.gathers() ? 1 : 2) +
                     4 * register_bytes(graph(), reduction().elements) + 64;
    source.entry("segments", threads_, resident_goal(held, threads_, limits_),
                 "i64 count, i64 size, i64 stretch, i64 ahead, u32* counter, Status<Value>* leftovers",
                 cat("SegmentFold<Elements, Combine, Results, Outputs, ", threads_, ", ", tiling_.depth,
                     ">::run(a, faults, {a.in", graph()[segments_->offsets].imm,
                     ", count, size}, stretch, int(ahead), counter, leftovers);"));
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int count = value_at(graph(), segments_->segments, launch);
    const Int size = value_at(graph(), segments_->size, launch);
    // Scattered reads need L2 for themselves: nothing is prefetched, and few warps search for their stretch.
    const bool gathers = lanes_[false].gathers();
    const Int wanted_warps = limits_.multiprocessors * Int{gathers ? 16 : 96};
    const Int stretch = std::max<Int>(divide_up(size + count, wanted_warps), 2 * warp_size * tiling_.elements());
    const Int warps = divide_up(size + count, stretch);
    const Function& function = launcher.function(variant_of(0, lanes_.admits(launch)), "segments");
    const int ahead = gathers ? 0 : 1;
    void* leftovers = warps > 1 ? launcher.zeroed_scratch(warps * status_bytes(value_bytes_)) : nullptr;
    launcher.launch(function, {divide_up(warps, threads_ / warp_size), threads_}, count, size, stretch, ahead,
                    launcher.counters(), leftovers);
  }

 private:
  [[nodiscard]] const ir::Graph& graph() const { return kernel_->graph; }
  [[nodiscard]] const ir::Reduction& reduction() const { return segments_->reduction; }

  [[nodiscard]] Int streamed_bytes() const { return bytes_read(graph(), reduction().elements, reduction().position); }

  [[nodiscard]] Tiling choose() const {
    const ir::Ids& elements = reduction().elements;
    const int width = natural_width(graph(), elements, reduction().position);
    const Int held = std::max(streamed_bytes() * 2 / 3, value_bytes_);
    return choose_tiling(graph(), joined(elements, reduction().combiner.results),
                         {width, std::min(8, most_flags / width), held, 128}, limits_);
  }

  KernelPtr kernel_;
  const ir::SegmentKernel* segments_;
  Limits limits_;
  Int value_bytes_;
  int threads_;
  Tiling tiling_;
  LaneChoice lanes_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SegmentKernel& segments, const Limits& limits) {
  return std::make_unique<SegmentGenerator>(kernel, segments, limits);
}

}  // namespace accel::cuda
