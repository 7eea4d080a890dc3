// Finds which way a fold's reads run, and shares its rows out over the device.
#include "cuda/schedule/fold.hpp"

#include <unordered_set>

namespace accel::cuda {
namespace {

FoldDirection direction_of(const ir::Graph& graph, const ir::FoldKernel& fold) {
  const ir::Reduction& reduction = fold.reduction;
  if (graph.integer(fold.rows) == 1) return FoldDirection::along;
  const ir::Ids by_row = dependents(graph, reduction.elements, fold.row);
  const std::unordered_set<ir::Id> uses_row(by_row.begin(), by_row.end());
  // With one lane, strides are found whatever the extents are multiples of.
  const Lanes along(graph, reduction.elements, {reduction.position, fold.row}, 1, true);
  const Lanes across(graph, reduction.elements, {fold.row, reduction.position}, 1, true);
  const auto is_consecutive = [](Stride stride) { return stride == Stride::rising || stride == Stride::falling; };

  bool coupled = false, slides = true;
  Int lead_of_across = 0;
  for (const ir::Id id : dependents(graph, reduction.elements, reduction.position)) {
    const auto read = ir::match<ir::Read>(graph, id);
    if (!read || !uses_row.contains(id)) continue;
    coupled = true;
    const auto bytes = static_cast<Int>(size_of(read->type()));
    if (is_consecutive(across.stride(read->index()))) lead_of_across += bytes;
    if (is_consecutive(along.stride(read->index()))) lead_of_across -= bytes;
    slides = slides && is_consecutive(across.stride(read->index())) && is_consecutive(along.stride(read->index()));
  }
  if (!coupled) return FoldDirection::all_pairs;
  if (slides) return FoldDirection::sliding;
  return lead_of_across > 0 ? FoldDirection::across : FoldDirection::along;
}

/// All that is evaluated for each position.
ir::Ids roots_along(const ir::FoldKernel& fold) { return joined(fold.reduction.elements, fold.stored); }

Tiling tiling_along(const ir::Kernel& kernel, const ir::FoldKernel& fold, Int read_bytes, const Tuning& tuning) {
  const ir::Graph& graph = kernel.graph;
  const ir::Id position = fold.reduction.position;
  const ir::Combiner& combiner = fold.reduction.combiner;
  const ir::Ids elements = roots_along(fold);
  const auto stored = std::span(kernel.outputs).subspan(fold.values.size());
  const int width =
      mostly_skips(graph, elements, {position, fold.row}) ? 1 : natural_width(graph, elements, position, stored);
  const int depth = combiner.commutes ? tuning.fold.commuting_depth : tuning.fold.ordered_depth;
  return choose_tiling(graph, joined(elements, combiner.results), {width, depth, read_bytes, tuning.tile.thread_bytes},
                       tuning);
}

/// Where rows lie side by side, a thread need not hold for each what they all read alike. That counts where it is most
/// of the reads.
Int bytes_held_across(const FoldTraits& traits) {
  if (traits.direction != FoldDirection::across) return traits.read_bytes;
  const Int own = bytes_read(traits.kernel.graph, traits.fold.reduction.elements, traits.fold.row);
  return traits.read_bytes > 2 * own ? own : traits.read_bytes;
}

Tiling tiling_across(const FoldTraits& traits) {
  const ir::Graph& graph = traits.kernel.graph;
  const ir::Reduction& reduction = traits.fold.reduction;
  const Tuning& tuning = traits.tuning;
  const int most_totals = power_of_two_below(tuning.fold.column_total_bytes / std::max<Int>(traits.total_bytes, 1), 16);
  const bool streams = traits.direction == FoldDirection::across;
  return choose_tiling(graph, joined(reduction.elements, reduction.combiner.results),
                       {std::min(natural_width(graph, reduction.elements, traits.fold.row), most_totals),
                        streams ? tuning.fold.column_depth : tuning.fold.all_pairs_depth,
                        streams ? bytes_held_across(traits) : 0, tuning.tile.thread_bytes},
                       tuning);
}

/// Narrow elements are slow to load unaligned, and where no grouping can change the total, they need not be.
std::optional<Lanes> lanes_if_realigned(const ir::Graph& graph, const ir::FoldKernel& fold, int width) {
  const ir::Reduction& reduction = fold.reduction;
  if (width < 8 || !fold.stored.empty() || !reduction.combiner.commutes || !is_exact(graph, reduction.combiner))
    return std::nullopt;
  Lanes lanes(graph, reduction.elements, {reduction.position, fold.row, true}, width, false);
  if (lanes.reads().size() != 1 || lanes.reads()[0].falling) return std::nullopt;
  return lanes;
}

/// What a thread keeps in registers: the vectors in flight, and its totals.
Int bytes_held_by_fold(const FoldTraits& traits, FoldLayout layout) {
  const Int read = layout == FoldLayout::columns ? bytes_held_across(traits) : traits.read_bytes;
  const Int totals = 2 * traits.total_bytes;
  const Tiling tiling = traits.tiling(layout);
  if (layout == FoldLayout::tiny_rows) return (read * tiling.width + totals) * tiling.depth;
  if (layout == FoldLayout::short_rows) return read * tiling.elements() + totals;
  if (layout == FoldLayout::long_rows) {
    return read * tiling.elements() + totals * (traits.fold.reduction.combiner.commutes ? 1 : tiling.depth) / 2;
  }
  return read * (traits.direction == FoldDirection::across ? tiling.elements() : tiling.depth) +
         (totals + read) * tiling.width;
}

Int wanted_fold_blocks(const Tuning& tuning) { return tuning.device.multiprocessors * tuning.fold.wanted_blocks; }

/// How many blocks share each of `pieces`, which have a counter each.
Int parts_for(Int pieces, Int most, const Tuning& tuning) {
  return pieces > counter_count ? 1 : std::max<Int>(std::min(wanted_fold_blocks(tuning) / pieces, most), 1);
}

FoldSchedule fold_short_rows(const FoldTraits& traits, const runtime::Launch& launch, Int rows, Int length) {
  const ir::Reduction& reduction = traits.fold.reduction;
  const int threads = traits.threads;
  const Tiling tiling = traits.tiling(FoldLayout::short_rows);
  const Int vectors = divide_up(length, tiling.width);
  const bool tiny = vectors <= traits.tuning.fold.most_tiny_vectors;
  const bool is_expensive_to_combine = reduction.elements.size() > 1 || !reduction.combiner.commutes;
  if (tiny && vectors > 1 && tiling.width <= 4 && length % tiling.width != 0 && is_expensive_to_combine) {
    return {{FoldLayout::row_for_lane}, traits.tiling(FoldLayout::row_for_lane), {divide_up(rows, threads), threads}};
  }
  const int team = power_of_two_above(tiny ? vectors : divide_up(vectors, tiling.depth), warp_size);
  const int block_rows = threads / team * (tiny ? tiling.depth : 1);
  return {.variant = {tiny ? FoldLayout::tiny_rows : FoldLayout::short_rows, traits.along_lanes.admits(launch)},
          .tiling = tiling,
          .grid = {divide_up(rows, block_rows), threads},
          .team = team};
}

FoldSchedule fold_long_rows(const FoldTraits& traits, const runtime::Launch& launch, Int rows, Int length) {
  const Tuning& tuning = traits.tuning;
  const Int multiprocessors = tuning.device.multiprocessors;
  const int block_warps = traits.threads / warp_size;
  const Int chunks = divide_up(length, warp_size * traits.along.elements());
  // A warp takes several chunks if there are enough to go round.
  const Int wanted_warps = std::max(divide_up(multiprocessors * tuning.fold.fewest_blocks * block_warps, rows),
                                    chunks / tuning.fold.chunks_of_warp);
  const int warps = power_of_two_above(std::min(wanted_warps, chunks), block_warps);
  // Warps that take turns at a single row end together, so one wave of blocks is best: it leaves the fewest parts.
  const bool is_one_wave = rows == 1 && traits.fold.reduction.combiner.commutes;
  const Int most_parts = std::min(
      chunks / block_warps, is_one_wave ? multiprocessors * traits.resident_blocks(FoldLayout::long_rows) : chunks);
  const Int parts = warps < block_warps ? 1 : parts_for(rows, most_parts, tuning);
  const Int blocks = divide_up(rows, block_warps / warps) * parts;
  return {.variant = {FoldLayout::long_rows,
                      traits.along_lanes.admits(launch) &&
                          (traits.fold.stored.empty() || outputs_aligned(traits.kernel, launch, traits.along.width))},
          .tiling = traits.along,
          .grid = {blocks, traits.threads},
          .team = warps,
          .parts = parts,
          .scratch_bytes = parts > 1 ? blocks * traits.value_bytes : 0};
}

FoldSchedule fold_columns(const FoldTraits& traits, const runtime::Launch& launch, Int rows, Int length) {
  const Tuning& tuning = traits.tuning;
  const int threads = traits.threads;
  const auto [width, depth] = traits.across;
  const Int vectors = divide_up(rows, width);
  const Int wanted_slots = divide_up(wanted_fold_blocks(tuning) * threads, vectors);
  const Int steps = length / (2 * depth);
  const int slots = std::min({power_of_two_above(wanted_slots, threads), power_of_two_below(steps, threads),
                              threads / power_of_two_above(vectors, warp_size)});
  const int columns = threads / slots;
  const Int strips = divide_up(vectors, columns);
  const Int most_parts = traits.shares_columns() ? std::min(steps / slots, tuning.fold.parts_for_each_slot * slots) : 1;
  // The joining of more parts would add to the arithmetic.
  const Int parts = parts_for(traits.is_heavy ? 2 * strips : strips, most_parts, tuning);
  const bool aligned =
      rows % width == 0 && traits.across_lanes.value().admits(launch) && outputs_aligned(traits.kernel, launch, width);
  return {.variant = {FoldLayout::columns, aligned},
          .tiling = traits.across,
          .grid = {strips * parts, threads},
          .team = columns,
          .parts = parts,
          .scratch_bytes = parts > 1 ? strips * parts * columns * width * traits.value_bytes : 0};
}

}  // namespace

FoldTraits::FoldTraits(const ir::Kernel& kernel, const Tuning& tuning)
    : kernel(kernel),
      fold(std::get<ir::FoldKernel>(kernel.skeleton)),
      tuning(tuning),
      direction(direction_of(kernel.graph, fold)),
      value_bytes(record_bytes(kernel.graph, fold.reduction.elements)),
      read_bytes(bytes_read(kernel.graph, roots_along(fold), fold.reduction.position)),
      total_bytes(register_bytes(kernel.graph, fold.reduction.elements)),
      threads(block_threads(value_bytes, tuning)),
      along(tiling_along(kernel, fold, read_bytes, tuning)),
      along_lanes(kernel.graph, roots_along(fold), {fold.reduction.position, fold.row}, along.width) {
  if (direction == FoldDirection::along) {
    realigned_lanes = lanes_if_realigned(kernel.graph, fold, along.width);
    return;
  }
  is_heavy = bytes_held_across(*this) < read_bytes;
  across = tiling_across(*this);
  across_lanes.emplace(kernel.graph, fold.reduction.elements, LaneIndices{fold.row, fold.reduction.position},
                       across.width);
}

FoldVariant FoldTraits::general() const {
  return {direction == FoldDirection::along ? FoldLayout::long_rows : FoldLayout::columns};
}

Tiling FoldTraits::tiling(FoldLayout layout) const {
  if (layout == FoldLayout::columns) return across;
  if (layout == FoldLayout::long_rows) return along;
  if (layout == FoldLayout::row_for_lane) return {along.width, static_cast<int>(tuning.fold.most_tiny_vectors)};
  return {along.width, std::min(along.depth, tuning.fold.short_depth)};
}

int FoldTraits::resident_blocks(FoldLayout layout) const {
  return layout == FoldLayout::row_for_lane ? 0 : resident_goal(bytes_held_by_fold(*this, layout), threads, tuning);
}

bool FoldTraits::shares_columns() const {
  const std::optional<Int> length = kernel.graph.integer(fold.length.bound);
  return !length || *length > tuning.fold.longest_unshared_column;
}

bool FoldTraits::realigns(FoldVariant variant) const {
  return realigned_lanes && variant.layout == FoldLayout::short_rows && !variant.aligned;
}

const Lanes& FoldTraits::lanes(FoldVariant variant) const {
  if (realigns(variant)) return realigned_lanes.value();
  return (variant.layout == FoldLayout::columns ? across_lanes.value() : along_lanes)[variant.aligned];
}

bool FoldTraits::interleaves_columns() const {
  return fold.reduction.combiner.commutes && direction == FoldDirection::across;
}

FoldSchedule choose(const FoldTraits& traits, const runtime::Launch& launch) {
  const ir::Graph& graph = traits.kernel.graph;
  const Int rows = value_at(graph, traits.fold.rows, launch);
  const Int length = value_at(graph, traits.fold.length.bound, launch);
  if (rows == 0) return {traits.general(), {}, {0, traits.threads}};
  if (traits.direction != FoldDirection::along) {
    const Int fewest_columns = traits.direction == FoldDirection::across ? 2 : warp_size;
    if (rows >= fewest_columns) return fold_columns(traits, launch, rows, length);
  } else if (graph.integer(traits.fold.rows) != 1) {
    const Int chunk = warp_size * traits.tiling(FoldLayout::short_rows).elements();
    if (length <= traits.tuning.fold.most_short_chunks * chunk) return fold_short_rows(traits, launch, rows, length);
  }
  return fold_long_rows(traits, launch, rows, length);
}

}  // namespace accel::cuda
