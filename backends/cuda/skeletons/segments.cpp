// SegmentKernel: gives each warp an equal number of elements and segments together.
#include "cuda/skeletons/narrow_positions.hpp"
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/tiling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view segments_text =
#include "embedded/cuda_segments.inc"
    ;

bool can_fail(const ir::Graph& graph, const ir::Ids& roots) {
  return std::ranges::any_of(ir::reachable(graph, roots), [&](ir::Id id) {
    return graph[id].op == ir::Op::fault || graph[id].op == ir::Op::iterate;
  });
}

enum class Positions : std::uint8_t { as_written, narrow };

class SegmentGenerator final : public Generator {
 public:
  SegmentGenerator(KernelPtr kernel, const ir::SegmentKernel& segments, const Limits& limits, Positions positions)
      : positions_(positions),
        kernel_(std::move(kernel)),
        segments_(&segments),
        limits_(limits),
        value_bytes_(record_bytes(graph(), reduction().elements)),
        threads_(block_threads(value_bytes_, limits)),
        gathers_(Lanes(graph(), reduction().elements, {reduction().position}, 1, false).gathers()),
        checks_in_passing_(segments.check && !can_fail(graph(), joined(reduction().combiner.results, segments.values))),
        tiling_(choose()),
        lanes_(graph(), reduction().elements, {reduction().position}, tiling_.width) {
    if (const KernelPtr narrow = positions == Positions::narrow ? nullptr : with_narrow_positions(*kernel_)) {
      narrow_ = std::make_unique<SegmentGenerator>(narrow, std::get<ir::SegmentKernel>(narrow->skeleton), limits,
                                                   Positions::narrow);
    }
  }

  [[nodiscard]] Variant general_variant() const override { return 0; }

  [[nodiscard]] std::string source(Variant variant) const override {
    if (layout_of<Positions>(variant) != positions_) return narrow_->source(variant);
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
    if (const auto& check = segments_->check) {
      source.record("Checked", std::array{check->value});
      source.function("Check", "Checked", std::array{check->value}, {{"offset", {check->index}}});
      source.entry("check", threads_, 0, "i64 count",
                   cat("check_offsets<Check, ", threads_, ", ", check_depth, ">(a, faults, count);"));
    }
    source.entry("segments", threads_, resident_blocks(),
                 "i64 count, i64 size, i64 stretch, i64 ahead, u32* counters, Status<Value>* leftovers, i64 clears",
                 cat("SegmentFold<Elements, Combine, Results, Outputs, ", checks_in_passing_ ? "Check" : "NoCheck",
                     ", SegmentPath<", codegen::type_name(graph()[segments_->offsets].type), ">, ", threads_, ", ",
                     tiling_.depth, ">::run(a, faults, {a.in", graph()[segments_->offsets].imm,
                     ", count, size}, int(stretch), int(ahead), counters, leftovers, clears != 0);"));
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int count = value_at(graph(), segments_->segments, launch);
    const Int size = value_at(graph(), segments_->size, launch);
    if (narrow_ && size < Int{1} << 32) return narrow_->launch(launcher, launch);
    const Variant variant = variant_of(positions_, lanes_.admits(launch));
    if (segments_->check && (!checks_in_passing_ || count == 0)) {
      launcher.launch(launcher.function(variant, "check"), {divide_up(count + 1, threads_ * check_depth), threads_},
                      count + 1);
    }
    if (count == 0) return;
    // Each warp has to search for its stretch, so there is one wave of them.
    const Int block_warps = threads_ / warp_size;
    const Int wave = block_warps * resident_blocks() * limits_.multiprocessors;
    const Int stretch =
        std::clamp<Int>(divide_up(size + count, wave), 2 * warp_size * tiling_.elements(), longest_stretch);
    const Int blocks = divide_up(divide_up(size + count, stretch), block_warps);
    const Function& function = launcher.function(variant, "segments");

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
  static constexpr Int longest_stretch = Int{1} << 30, check_depth = 8;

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

  Positions positions_;
  KernelPtr kernel_;
  const ir::SegmentKernel* segments_;
  Limits limits_;
  Int value_bytes_;
  int threads_;
  bool gathers_;
  /// Unless wrong offsets could cause another fault, which might be reported first.
  bool checks_in_passing_;
  Tiling tiling_;
  LaneChoice lanes_;
  std::unique_ptr<SegmentGenerator> narrow_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SegmentKernel& segments, const Limits& limits) {
  return std::make_unique<SegmentGenerator>(kernel, segments, limits, Positions::as_written);
}

}  // namespace accel::cuda
