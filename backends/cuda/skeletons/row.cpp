// RowKernel: holds each row in the registers of a team if it fits, and otherwise streams it once for each stage.
// Short rows that are no whole number of vectors are packed, several to a warp.
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/tiling.hpp"
#include "ir/builder.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view row_text =
#include "embedded/cuda_row.inc"
    ;
constexpr std::string_view packed_rows_text =
#include "embedded/cuda_packed_rows.inc"
    ;

/// Rows that are no whole number of vectors are taken singly: neighbouring threads have neighbouring elements.
enum class RowLayout : std::uint8_t { streamed, held, held_shallow, streamed_singly, held_singly, packed };

bool is_streamed(RowLayout layout) { return layout == RowLayout::streamed || layout == RowLayout::streamed_singly; }

/// A copy in which all stages use the first one's position, so that what they have in common is read once.
ir::Kernel with_one_position(ir::Kernel kernel) {
  auto& row = std::get<ir::RowKernel>(kernel.skeleton);
  ir::Builder builder(kernel.graph);
  const ir::Id position = row.stages.front().position;
  const auto move_over = [&](ir::Id& own, ir::Ids& roots) {
    if (own == ir::no_id || own == position) return;
    roots = ir::substitute(builder, roots, {{own, position}});
    own = position;
  };
  for (ir::Reduction& stage : row.stages) move_over(stage.position, stage.elements);
  move_over(row.position, row.values);
  return kernel;
}

/// All that is evaluated for each position.
ir::Ids positional_roots(const ir::RowKernel& row) {
  ir::Ids roots = row.position == ir::no_id ? ir::Ids{} : row.values;
  for (const ir::Reduction& stage : row.stages) roots = joined(roots, stage.elements);
  return roots;
}

/// At least 1: the bytes that `roots` read for each position, without those that all rows share.
Int own_bytes(const ir::Graph& graph, const ir::Ids& roots, ir::Id position, ir::Id row) {
  Int bytes = 0;
  for (const ir::Id id : dependents(graph, roots, position)) {
    if (graph[id].op != ir::Op::read || dependents(graph, ir::Ids{id}, row).empty()) continue;
    bytes += static_cast<Int>(size_of(graph[id].type));
  }
  return std::max<Int>(bytes, 1);
}

class RowGenerator final : public Generator {
 public:
  RowGenerator(const ir::Kernel& kernel, const Limits& limits)
      : kernel_(with_one_position(kernel)),
        row_(&std::get<ir::RowKernel>(kernel_.skeleton)),
        limits_(limits),
        roots_(positional_roots(*row_)),
        own_bytes_(own_bytes(kernel_.graph, roots_, position(), row_->row)),
        tiling_(choose(limits)),
        lanes_(kernel_.graph, roots_, {position(), row_->row}, tiling_.width),
        single_lanes_(kernel_.graph, roots_, {position(), row_->row}, 1, false) {
    Int total_bytes = 0;
    for (const ir::Reduction& stage : row_->stages) {
      total_bytes += register_bytes(kernel_.graph, stage.elements);
      widest_total_ = std::max(widest_total_, record_bytes(kernel_.graph, stage.elements));
    }
    threads_ = block_threads(total_bytes, limits);
    // The largest block leaves a thread only 64 registers.
    const bool is_light = total_bytes <= 64 && bytes_read(kernel_.graph, roots_, position()) <= 64;
    most_threads_ = limits.small_tiles ? 2 * threads_ : is_light ? 1024 : threads_;
    can_pack_ = total_bytes <= 16 && tiling_.elements() >= packed_depth;
  }

  [[nodiscard]] Variant general_variant() const override { return variant_of(RowLayout::streamed, false); }

  [[nodiscard]] std::string source(Variant variant) const override {
    const auto layout = layout_of<RowLayout>(variant);
    const bool singly = layout >= RowLayout::streamed_singly;
    const Lanes& lanes = singly ? single_lanes_ : lanes_[is_aligned(variant)];
    Source source(kernel_, layout == RowLayout::packed ? packed_rows_text : row_text);
    source.reads("Reads", lanes, is_streamed(layout) ? Reuse::likely : Reuse::unlikely);

    std::string body = declare_row(layout, is_aligned(variant));
    std::vector<Argument> totals;
    std::string passed = "(a, faults";
    for (const ir::Reduction& stage : row_->stages) {
      const std::size_t k = totals.size();
      const std::string value = cat("Value", k);
      source.record(value, stage.elements);
      source.combiner(cat("Combine", k), value, stage.combiner);
      source.lane_function(cat("Elements", k), value, stage.elements, lanes, "Reads", totals);
      body += cat("const auto total", k, " = row.reduce<Elements", k, ", Combine", k, ">", passed, ");\n");
      if (k == 0 && layout != RowLayout::packed) {
        body += cat("prefetch_row<Reads, ", tiling_.width, ">(a, rows, length, ahead);\n");
      }
      totals.push_back({cat("total", k), stage.totals, value});
      passed += cat(", total", k);
    }

    source.record("Result", row_->values);
    if (stores_each()) {
      if (is_streamed(layout)) source.reads("LastReads", lanes, Reuse::unlikely);
      source.lane_function("Results", "Result", row_->values, lanes, is_streamed(layout) ? "LastReads" : "Reads",
                           totals);
    } else {
      totals.insert(totals.begin(), {"row", {row_->row}});
      source.function("Results", "Result", row_->values, totals);
    }
    source.outputs("Outputs", "Result", row_->values.size(), singly || is_aligned(variant), Reuse::unlikely);
    body += cat("row.", stores_each() ? "store_each" : "store_one", "<Results, Outputs>", passed, ");");
    source.entry("row", layout == RowLayout::packed ? threads_ : most_threads_, layout == RowLayout::packed ? 5 : 1,
                 "i64 rows, i64 length, i64 bits, i64 ahead", body);
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int rows = value_at(kernel_.graph, row_->rows, launch);
    const Int length = value_at(kernel_.graph, row_->length, launch);
    const bool aligned = length % tiling_.width == 0 && lanes_.admits(launch) &&
                         (!stores_each() || outputs_aligned(kernel_, launch, tiling_.width));

    // Every variant of a layout groups floats alike, and the extents alone choose the layout.
    constexpr int most_singles = 16;
    const bool has_singles = commutes() && tiling_.elements() <= most_singles;
    const bool singly = has_singles && length % tiling_.width != 0;
    const auto function = [&](RowLayout layout) -> const Function& {
      return launcher.function(variant_of(layout, aligned && layout <= RowLayout::held_shallow), "row");
    };
    if (length == 0 || length > Int{most_threads_} * tiling_.elements()) {
      const int threads = streaming_threads(length);
      launcher.launch(function(singly ? RowLayout::streamed_singly : RowLayout::streamed), {rows, threads}, rows,
                      length, 0, rows_ahead(threads, length));
      return;
    }
    if (can_pack_ && length < warp_size && length % tiling_.width != 0) {
      const Int block_rows = threads_ / warp_size * (packed_depth * warp_size / length);
      launcher.launch(function(RowLayout::packed), {divide_up(rows, block_rows), threads_}, rows, length, 0, 0);
      return;
    }
    const bool shallow = tiling_.depth > 1 && divide_up(length, tiling_.width) < Int{2} * tiling_.depth;
    RowLayout layout = shallow ? RowLayout::held_shallow : singly ? RowLayout::held_singly : RowLayout::held;
    // Only a misplaced array would need a ninth variant. With the same team, a deep one groups its elements alike.
    if (shallow && !aligned && has_singles && can_pack_) layout = RowLayout::held;
    const Int members = divide_up(length, shallow ? tiling_.width : tiling_.elements());
    const int team = power_of_two_above(members, most_threads_);
    const Grid grid = team > warp_size ? Grid{rows, static_cast<int>(round_up(members, warp_size))}
                                       : Grid{divide_up(rows, threads_ / team), threads_};
    launcher.launch(function(layout), grid, rows, length, bits_of(team),
                    team > warp_size ? rows_ahead(grid.threads, length) : 0);
  }

 private:
  static constexpr int packed_depth = 8;

  /// Two blocks on a multiprocessor fill each other's pauses, if L2 holds the rows of both.
  [[nodiscard]] int streaming_threads(Int length) const {
    const bool is_short = length <= Int{96} * most_threads_ / own_bytes_;
    return is_short && most_threads_ > threads_ ? most_threads_ / 2 : most_threads_;
  }

  /// Which row a block prefetches: that of the block which will take its place. It is 0, for none, if the new rows
  /// would push those in use out of L2, or if blocks are many and their own loads keep memory busy.
  [[nodiscard]] Int rows_ahead(int threads, Int length) const {
    const Int ahead = Int{limits_.multiprocessors} * (1024 / threads);
    if (length > static_cast<Int>(limits_.l2_bytes) * 7 / 20 / ahead / own_bytes_) return 0;
    return threads >= 384 || (threads >= 256 && length * own_bytes_ <= Int{32} * threads) ? ahead : 0;
  }

  [[nodiscard]] std::string declare_row(RowLayout layout, bool aligned) const {
    if (layout == RowLayout::packed) {
      return cat("const PackedRows<Reads, ", threads_, ", ", packed_depth, ", ", round_up(widest_total_, 4),
                 "> row(a, rows, u32(length));\n");
    }
    const std::string shape = cat("<Reads, ", most_threads_, ", ", depth_of(layout));
    return is_streamed(layout) ? cat("const StreamedRow", shape, "> row(length);\n")
                               : cat("const HeldRow", shape, ", ", commutes(), ", ", aligned ? tiling_.width : 1,
                                     "> row(a, rows, length, int(bits));\n");
  }

  [[nodiscard]] ir::Id position() const { return row_->stages.front().position; }
  [[nodiscard]] bool stores_each() const { return row_->position != ir::no_id; }
  [[nodiscard]] bool commutes() const {
    return std::ranges::all_of(row_->stages, [](const auto& stage) { return stage.combiner.commutes; });
  }
  [[nodiscard]] int depth_of(RowLayout layout) const {
    if (layout == RowLayout::held_shallow) return 1;
    return layout < RowLayout::held_shallow ? tiling_.depth : tiling_.elements();
  }

  [[nodiscard]] Tiling choose(const Limits& limits) const {
    const ir::Graph& graph = kernel_.graph;
    ir::Ids code = roots_;
    for (const ir::Reduction& stage : row_->stages) code = joined(code, stage.combiner.results);
    const std::span<const ir::Type> stored = stores_each() ? kernel_.outputs : std::span<const ir::Type>();
    const Int held = std::max<Int>(bytes_read(graph, roots_, position()), 3);
    return choose_tiling(graph, code, {natural_width(graph, roots_, position(), stored), 4, held, 96}, limits);
  }

  ir::Kernel kernel_;
  const ir::RowKernel* row_;
  Limits limits_;
  ir::Ids roots_;
  Int own_bytes_;
  Tiling tiling_;
  LaneChoice lanes_;
  Lanes single_lanes_;
  int threads_ = 0, most_threads_ = 0;
  Int widest_total_ = 0;
  bool can_pack_ = false;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::RowKernel& /*row*/, const Limits& limits) {
  return std::make_unique<RowGenerator>(*kernel, limits);
}

}  // namespace accel::cuda
