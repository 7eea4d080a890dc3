// On a CPU a result stays within its slab, so the next launch only has to fill the margins.
#include "mpi/rules/rounds.hpp"

#include "mpi/rules/steps.hpp"

namespace accel::mpi {
namespace {

/// A part of other memory, all of which it keeps alive.
class Inset final : public runtime::Buffer {
 public:
  Inset(runtime::BufferPtr whole, Int offset, Int bytes)
      : Buffer(static_cast<std::byte*>(whole->address()) + offset, bytes), whole_(std::move(whole)), offset_(offset) {}

  /// With so many bytes more on either side; null if there is no room.
  [[nodiscard]] runtime::BufferPtr widened(Int before, Int after) const {
    const Int size = before + static_cast<Int>(bytes()) + after;
    if (before > offset_ || offset_ - before + size > static_cast<Int>(whole_->bytes())) return nullptr;
    return std::make_shared<Inset>(whole_, offset_ - before, size);
  }

 private:
  runtime::BufferPtr whole_;
  Int offset_;
};

/// A rank's buffer for some rows of an input.
struct RowBuffer {
  int rank = 0;
  std::size_t input = 0;
  Int row_bytes = 0, grid_rows = 0;
};

/// The rows, which may wrap around the grid's ends, go to the buffer's rows from `place` on.
void want_rows(Fetch& fetch, const Context& context, const RowBuffer& buffer, const Leaf& leaf, Range rows, Int place) {
  const auto& [rank, input, row_bytes, grid_rows] = buffer;
  for (const Int turn : {-grid_rows, Int{0}, grid_rows}) {
    const Range here = rows.within({turn, turn + grid_rows}), there{here.begin - turn, here.end - turn};
    fetch.add({rank, input, Region::of(there.times(row_bytes)), input, (place + here.begin - rows.begin) * row_bytes},
              leaf, context.rank());
  }
}

std::vector<std::byte*> windows_of(const std::vector<runtime::BufferPtr>& buffers) {
  std::vector<std::byte*> windows;
  for (const runtime::BufferPtr& buffer : buffers) windows.push_back(static_cast<std::byte*>(buffer->address()));
  return windows;
}

}  // namespace

DeepHalos::DeepHalos(SlabKernel slab) : slab_(std::move(slab)), handed_on_(*slab_.kernel) {}

std::unique_ptr<DeepHalos> DeepHalos::of(const ir::Kernel& kernel) {
  std::optional<SlabKernel> slab = slab_kernel(kernel);
  return slab ? std::make_unique<DeepHalos>(*std::move(slab)) : nullptr;
}

Int DeepHalos::most_rounds(const Context& context, Scalars scalars) const {
  // The halos add at most an eighth to a rank's work.
  constexpr Int rows_for_each_of_halo = 16, deepest = 16;
  if (!context.is_large(product_of(slab_.kernel->graph, slab_.extents, scalars))) return 1;
  const Int rows = value_of(slab_.kernel->graph, slab_.extents[0], scalars) / context.ranks();
  return std::clamp<Int>(rows / (rows_for_each_of_halo * std::max<Int>(slab_.radius, 1)), 1, deepest);
}

std::string DeepHalos::describe(const Context& context, Scalars scalars) const {
  const Int rounds = most_rounds(context, scalars);
  if (rounds == 1) return "not used";
  const Int edges = 2 * Int{slab_.wraps ? context.ranks() : context.ranks() - 1};
  const Int cells =
      edges * rounds * slab_.radius * product_of(slab_.kernel->graph, std::span(slab_.extents).subspan(1), scalars);
  std::string text =
      "split over " + std::to_string(context.ranks()) + " ranks, for " + std::to_string(rounds) + " rounds";
  for (std::size_t k = 0; k < slab_.is_grid.size(); ++k) {
    const Int bytes = cells * static_cast<Int>(size_of(slab_.kernel->inputs[k]));
    if (!slab_.is_grid[k]) text += ", gathers input " + std::to_string(k);
    if (slab_.is_grid[k] && bytes != 0)
      text += ", exchanges " + std::to_string(bytes) + " bytes of input " + std::to_string(k);
  }
  return text;
}

Range DeepHalos::slab_of(const Cuts& cuts, int rank, Int halo) const {
  const Range slab{cuts.of(rank).begin - halo, cuts.of(rank).end + halo};
  return slab_.wraps ? slab : slab.within({0, cuts.end()});
}

std::vector<Range> DeepHalos::seams_of(const Cuts& cuts, int rank, Int halo) const {
  const Range block = cuts.of(rank);
  std::vector<Range> seams;
  if (slab_.wraps || rank > 0) seams.push_back({block.begin - halo, block.begin + (2 * halo)});
  if (slab_.wraps || rank + 1 < cuts.ranks()) seams.push_back({block.end - (2 * halo), block.end + halo});
  return seams;
}

void DeepHalos::run(Context& context, const Operands& operands, Int rounds, std::span<const std::size_t> fed_inputs) {
  const Pass pass{operands,
                  rounds,
                  fed_inputs,
                  Cuts::even(value_of(slab_.kernel->graph, slab_.extents[0], operands.scalars), 1, context.ranks()),
                  rounds * slab_.radius,
                  product_of(slab_.kernel->graph, std::span(slab_.extents).subspan(1), operands.scalars)};
  // A CPU takes longer for the seams' further rows than the halo takes to come.
  const bool overlaps = !context.heap().is_host() && pass.halo != 0;
  Buffers blocks = overlaps ? run_block_and_seams(context, pass) : run_slab(context, pass);
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    operands.outputs[k]->cuts = pass.cuts.times(pass.row_bytes(slab_.kernel->outputs[k]));
    operands.outputs[k]->memory = std::move(blocks[k]);
  }
}

DeepHalos::Buffers DeepHalos::inputs_of(Context& context, const Pass& pass,
                                        const std::function<runtime::BufferPtr(std::size_t input)>& grid) const {
  const Leaves& leaves = pass.operands.inputs;
  Buffers inputs;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    const auto first = static_cast<std::size_t>(std::ranges::find(leaves, leaves[k]) - leaves.begin());
    if (first < k && slab_.is_grid[first] == slab_.is_grid[k]) {
      inputs.push_back(inputs[first]);
    } else {
      inputs.push_back(slab_.is_grid[k] ? grid(k)
                                        : replicated(context, leaves[k], size_of(slab_.kernel->inputs[k]))->memory);
    }
  }
  return inputs;
}

DeepHalos::Buffers DeepHalos::run_slab(Context& context, const Pass& pass) {
  const Range own = pass.cuts.of(context.rank()), slab = slab_of(pass.cuts, context.rank(), pass.halo);
  Fetch fetch;
  Buffers inputs = inputs_of(context, pass, [&](std::size_t k) { return want_slab(context, fetch, pass, k); });
  fetch.run(context, pass.operands.inputs, windows_of(inputs));
  for (const LeafPtr& output : pass.operands.outputs) output->clear();

  Buffers results = take_rounds(context, pass, slab.size(), std::move(inputs));
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Int row = pass.row_bytes(slab_.kernel->outputs[k]);
    results[k] = std::make_shared<Inset>(results[k], (own.begin - slab.begin) * row, own.size() * row);
  }
  return results;
}

DeepHalos::Buffers DeepHalos::run_block_and_seams(Context& context, const Pass& pass) {
  const Leaves& leaves = pass.operands.inputs;
  const Range own = pass.cuts.of(context.rank());
  const std::vector<Range> own_seams = seams_of(pass.cuts, context.rank(), pass.halo);
  const Int seam_rows = 3 * pass.halo, all_seam_rows = std::ssize(own_seams) * seam_rows;
  Buffers block = inputs_of(context, pass, [&](std::size_t k) {
    const Cuts cuts = pass.cuts.times(pass.row_bytes(slab_.kernel->inputs[k]));
    return fetch_range(context, leaves[k], [&](int rank) { return cuts.of(rank); });
  });

  Fetch fetch;
  Buffers seams = block;
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    if (!slab_.is_grid[k]) continue;
    const Int row = pass.row_bytes(slab_.kernel->inputs[k]);
    seams[k] = context.allocate(all_seam_rows * row);
    for (int rank = 0; rank < context.ranks(); ++rank) {
      for (Int place = 0; const Range seam : seams_of(pass.cuts, rank, pass.halo))
        want_rows(fetch, context, {rank, k, row, pass.cuts.end()}, *leaves[k], seam,
                  std::exchange(place, place + seam_rows));
    }
  }
  Buffers results;
  fetch.run(context, leaves, windows_of(seams), [&] {
    for (const LeafPtr& output : pass.operands.outputs) output->clear();
    results = take_rounds(context, pass, own.size(), std::move(block));
  });

  const Buffers mended = take_rounds(context, pass, all_seam_rows, std::move(seams));
  const std::vector<std::byte*> sources = windows_of(mended), targets = windows_of(results);
  for (std::size_t k = 0; k < results.size(); ++k) {
    const Int row = pass.row_bytes(slab_.kernel->outputs[k]);
    for (Int place = pass.halo; const Range seam : own_seams) {
      context.heap().copy(targets[k] + ((seam.begin + pass.halo - own.begin) * row), sources[k] + (place * row),
                          pass.halo * row);
      place += seam_rows;
    }
  }
  return results;
}

runtime::BufferPtr DeepHalos::want_slab(Context& context, Fetch& fetch, const Pass& pass, std::size_t input) const {
  Leaf& leaf = *pass.operands.inputs[input];
  const Cuts& cuts = pass.cuts;
  const Int halo = pass.halo, row_bytes = pass.row_bytes(slab_.kernel->inputs[input]);
  const bool is_aligned = leaf.is_split() && leaf.cuts->edges == cuts.times(row_bytes).edges;
  for (int rank = 0; rank < context.ranks(); ++rank) {
    const Range block = cuts.of(rank), slab = slab_of(cuts, rank, halo);
    for (const Range part : {Range{slab.begin, block.begin}, is_aligned ? Range{} : block, Range{block.end, slab.end}})
      want_rows(fetch, context, {rank, input, row_bytes, cuts.end()}, leaf, part, part.begin - slab.begin);
  }
  const Range own = cuts.of(context.rank()).times(row_bytes),
              slab = slab_of(cuts, context.rank(), halo).times(row_bytes);
  if (!is_aligned) return context.allocate(slab.size());
  if (const auto* inset = dynamic_cast<const Inset*>(leaf.memory.get())) {
    if (runtime::BufferPtr wide = inset->widened(own.begin - slab.begin, slab.end - own.end)) return wide;
  }
  runtime::BufferPtr memory = context.allocate(slab.size());
  const auto block = std::make_shared<Inset>(memory, own.begin - slab.begin, own.size());
  context.heap().copy(block->address(), leaf.data(), block->bytes());
  leaf.memory = block;
  return memory;
}

DeepHalos::Buffers DeepHalos::take_rounds(Context& context, const Pass& pass, Int rows, Buffers inputs) {
  std::vector<Bits> scalars = with_scalars(pass.operands.scalars, {rows});
  const std::span<const std::size_t> fed_inputs = pass.fed_inputs;
  if (!routine_) routine_ = context.device().prepare(slab_.kernel);
  const auto& stencil = std::get<ir::StencilKernel>(slab_.kernel->skeleton);
  const Int cells = product_of(slab_.kernel->graph, stencil.extents, scalars);
  const Int most = std::max<Int>(routine_->most_rounds(scalars, fed_inputs), 1);
  if (most == 1 && !single_round_)
    single_round_ = context.device().prepare(std::make_shared<const ir::Kernel>(handed_on_.without(*slab_.kernel)));
  const auto new_grid = [&](std::size_t k) {
    return context.allocate(cells * static_cast<Int>(size_of(slab_.kernel->outputs[k])));
  };
  Buffers outputs(slab_.kernel->outputs.size());
  std::vector<bool> is_given(inputs.size(), true);
  for (Int left = pass.rounds; left > 0;) {
    const Int now = std::min(left, most);
    std::vector<void*> written;
    const std::vector<bool> was_given = is_given;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const std::optional<std::size_t> handed_on = most == 1 ? handed_on_.input_of(k) : std::nullopt;
      outputs[k] = handed_on ? inputs[*handed_on] : new_grid(k);
      is_given[fed_inputs[k]] = handed_on && was_given[*handed_on];
      if (!handed_on) written.push_back(outputs[k]->address());
    }
    context.launch(most == 1 ? *single_round_ : *routine_, scalars, addresses_of(inputs), written, now,
                   most == 1 ? std::span<const std::size_t>{} : fed_inputs);
    for (std::size_t k = 0; k < outputs.size(); ++k) inputs[fed_inputs[k]] = outputs[k];
    if (stencil.round != no_id) scalars[ir::Argument(slab_.kernel->graph, stencil.round).position()] += now;
    left -= now;
  }
  // A result may be written over later, so it shares its memory with no other array.
  inputs.clear();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    if (!is_given[fed_inputs[k]] && outputs[k].use_count() == 1) continue;
    const runtime::BufferPtr shared = std::exchange(outputs[k], new_grid(k));
    context.heap().copy(outputs[k]->address(), shared->address(), outputs[k]->bytes());
  }
  return outputs;
}

}  // namespace accel::mpi
