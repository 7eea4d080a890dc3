// FilterKernel: one pass, in tiles that are chained as a scan's are.
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/tiling.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view filter_text =
#include "embedded/cuda_filter.inc"
    ;

class FilterGenerator final : public Generator {
 public:
  FilterGenerator(KernelPtr kernel, const ir::FilterKernel& filter, const Limits& limits)
      : kernel_(std::move(kernel)),
        filter_(&filter),
        limits_(limits),
        roots_(joined(filter.values, ir::Ids{filter.keep})),
        stored_(std::span(kernel_->outputs).first(filter.values.size())),
        element_bytes_(std::max(held_value_bytes(graph(), filter.values), bytes_read(graph(), roots_, filter.index))),
        threads_(block_threads(sizeof(Int), limits)),
        tiling_(choose()),
        lanes_(graph(), roots_, {filter.index}, tiling_.width) {}

  [[nodiscard]] Variant general_variant() const override { return 0; }

  [[nodiscard]] std::string source(Variant variant) const override {
    const Lanes& lanes = lanes_[is_aligned(variant)];
    std::size_t widest = 1;
    for (const ir::Type type : stored_) widest = std::max(widest, size_of(type));

    Source source(*kernel_, filter_text);
    source.record("Element", roots_);
    source.record("Value", filter_->values);
    source.append(split_text(stored_.size(), true));
    source.reads("Reads", lanes, Reuse::unlikely);
    source.lane_function("Elements", "Element", roots_, lanes, "Reads");
    source.outputs("Outputs", "Value", stored_.size(), false);
    source.size("element_count", filter_->size.actual);
    const Int held = element_bytes_ * tiling_.elements() + Int{2} * tiling_.depth;
    source.entry("filter", threads_, resident_goal(held, threads_, limits_),
                 "i64 ahead, u32* counter, Status<i64>* statuses",
                 cat("filter_tiles<Elements, Split, Outputs, ", threads_, ", ", tiling_.depth, ", ", widest,
                     ">(a, faults, a.out", stored_.size(), ", element_count(a), ahead, counter, statuses);"));
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int tile = threads_ * tiling_.elements();
    const Int tiles = std::max<Int>(divide_up(value_at(graph(), filter_->size.bound, launch), tile), 1);
    const Function& function = launcher.function(variant_of(0, lanes_.admits(launch)), "filter");
    const Int ahead = prefetch_distance(tile * bytes_read(graph(), roots_, filter_->index), limits_);
    void* statuses = tiles > 1 ? launcher.zeroed_scratch(tiles * status_bytes(sizeof(Int))) : nullptr;
    launcher.launch(function, {tiles, threads_}, ahead, launcher.counters(), statuses);
  }

 private:
  [[nodiscard]] const ir::Graph& graph() const { return kernel_->graph; }

  [[nodiscard]] Tiling choose() const {
    const int width = natural_width(graph(), roots_, filter_->index, stored_);
    return choose_tiling(graph(), roots_, {width, std::min(8, most_flags / width), element_bytes_, 128}, limits_);
  }

  KernelPtr kernel_;
  const ir::FilterKernel* filter_;
  Limits limits_;
  ir::Ids roots_;  ///< The values, then the flag.
  std::span<const ir::Type> stored_;
  Int element_bytes_;
  int threads_;
  Tiling tiling_;
  LaneChoice lanes_;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::FilterKernel& filter, const Limits& limits) {
  return std::make_unique<FilterGenerator>(kernel, filter, limits);
}

}  // namespace accel::cuda
