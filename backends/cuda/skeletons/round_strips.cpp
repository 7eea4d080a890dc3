// Decides how many rounds fit a warp's registers, and cuts the interior into strips.
#include "cuda/skeletons/round_strips.hpp"

#include "cuda/skeletons/pairs.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {

using ir::Id;
using ir::Op;

namespace {

constexpr std::string_view round_strips_text =
#include "embedded/cuda_round_strips.inc"
    ;

constexpr int strip_threads = 128;
constexpr Int most_strip_rounds = 8, registers_for_lines = 100;
/// More operations than this for each cell that is loaded, and memory no longer holds the kernel up.
constexpr Int operations_for_each_load = 256;
constexpr Int tallest_strip = 512;

std::vector<Tap> other_taps(const RoundState& state) {
  std::vector<Tap> taps = loadable_taps(state.kernel->graph, *state.stencil);
  std::erase_if(taps, [&](const Tap& tap) { return state.leaf_of_input(tap.input) < state.fed.size(); });
  return taps;
}

/// Whether the values of `reads` could keep a loop going or choose where another read goes.
bool steers(const ir::Graph& graph, std::span<const Id> roots, const ir::Ids& reads) {
  return std::ranges::any_of(ir::reachable(graph, roots), [&](Id id) {
    const ir::Node& node = graph[id];
    if (node.op != Op::read) return node.op == Op::iterate;
    const ir::Ids sources = ir::reachable(graph, std::span(node.operands).subspan(1));
    return std::ranges::find_first_of(sources, reads) != sources.end();
  });
}

}  // namespace

RoundStrips::RoundStrips(const RoundState& state, const Limits& limits)
    : state_(state),
      limits_(limits),
      others_(*state.kernel, other_taps(state)),
      width_(std::min(4, natural_width(state.kernel->graph, state.stencil->interior, state.stencil->indices.back(),
                                       state.kernel->outputs))) {}

std::optional<RoundStrips> RoundStrips::find(const RoundState& state, const Limits& limits, Int most_rounds) {
  const ir::Graph& graph = state.kernel->graph;
  const ir::StencilKernel& stencil = *state.stencil;
  if (stencil.extents.size() > 2) return std::nullopt;
  RoundStrips strips(state, limits);
  const ir::Ids reads = state.reads(stencil.interior);
  strips.taps_ = find_taps(graph, stencil, reads);
  ir::Ids given = reads;
  for (const Id read : strips.others_.reads()) given.push_back(read);
  const Int operations = count_operations(graph, stencil.interior, given);
  if (strips.taps_.size() != reads.size() || 2 * operations > operations_for_each_load ||
      steers(graph, stencil.interior, reads)) {
    return std::nullopt;
  }

  for (const Tap& tap : strips.taps_) {
    strips.reach_y_ = std::max(strips.reach_y_, std::abs(tap.offset[1]));
    strips.reach_x_ = std::max(strips.reach_x_, std::abs(tap.offset[2]));
  }
  const Int registers = Int{std::max(1, 2 * strips.reach_y_)} * (strips.width_ + 2 * strips.reach_x_) *
                        std::max<Int>(divide_up(state.bytes(), 4), std::ssize(state.fed));
  // Where the usual budget leaves a kernel waiting for memory, more rounds are worth fewer warps. A stencil that leaves
  // out cells of its box needs fewer registers than it is charged.
  const bool is_starved = state.bytes() >= 8 || 2 * registers > registers_for_lines;
  const bool is_dense =
      std::ssize(strips.taps_) >= (2 * strips.reach_y_ + 1) * (2 * strips.reach_x_ + 1) * std::ssize(state.fed);
  const Int budget = !is_starved ? registers_for_lines
                     : is_dense  ? registers_for_lines * 3 / 2
                                 : registers_for_lines * 2;
  strips.rounds_ = std::min({most_rounds, most_strip_rounds, budget / registers, operations_for_each_load / operations,
                             Int{4} * strips.width_ / std::max(1, strips.reach_x_)});
  strips.line_registers_ = registers * strips.rounds_;
  return strips.rounds_ > 1 ? std::optional(std::move(strips)) : std::nullopt;
}

Int RoundStrips::halo() const { return round_up(rounds_ * reach_x_, width_); }
Int RoundStrips::useful_columns() const { return Int{warp_size} * width_ - 2 * halo(); }

bool RoundStrips::claim(std::span<const Int> extents, std::span<const Int> core, Box& cores) const {
  if (extents.size() == 1) {
    // The last row runs over into cells that tiles then compute again, and batches overshoot it.
    const Int margin = halo() + round_up(std::max(state_.stencil->before[0], state_.stencil->after[0]), width_);
    const Int begin = divide_up(margin, core[0]);
    const Int end = (extents[0] - margin - 7 * useful_columns()) / core[0];
    if (end <= begin || core[0] % width_ != 0) return false;
    cores.begin[0] = begin;
    cores.end[0] = end;
    return true;
  }
  // The first rounds' rows run ahead of the last's and behind what is loaded, and a batch overshoots.
  const Int lag = rounds_ * reach_y_;
  const Int batch = std::max(3, 2 * reach_y_ + 1);
  const std::array<Int, 2> before{2 * lag + state_.stencil->before[0],
                                  halo() + round_up(state_.stencil->before[1], width_)};
  const std::array<Int, 2> after{lag + 2 * batch + state_.stencil->after[0],
                                 halo() + round_up(state_.stencil->after[1], width_)};
  Box claimed = cores;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    claimed.begin[axis] = divide_up(before.at(axis), core[axis]);
    claimed.end[axis] = (extents[axis] - after.at(axis)) / core[axis];
  }
  if (claimed.end[0] <= claimed.begin[0] || (claimed.end[1] - claimed.begin[1]) * core[1] < useful_columns() ||
      core[1] % width_ != 0) {
    return false;
  }
  cores = std::move(claimed);
  return true;
}

bool RoundStrips::is_aligned(const runtime::Launch& launch, Int row_length) const {
  return (state_.stencil->extents.size() == 1 || row_length % width_ == 0) &&
         outputs_aligned(*state_.kernel, launch, width_) &&
         std::ranges::all_of(state_.fed,
                             [&](std::size_t input) { return input_aligned(*state_.kernel, launch, input, width_); }) &&
         others_.are_aligned(launch, width_);
}

std::string RoundStrips::source(bool aligned) const {
  const ir::Ids reads = reads_of(taps_);
  Source source(*state_.kernel, round_strips_text);
  state_.describe(source, aligned);
  const auto pairs = width_ == 4 ? pair_function(state_.kernel->graph, state_.stencil->interior, reads) : std::nullopt;
  others_.describe(source, {1, 1, width_}, 0, aligned ? "aligned" : "by_lane");
  if (pairs) {
    source.append(*pairs + "using Fed = Interior::Taps;\n");
  } else {
    source.record("Fed", reads);
    source.function(
        "Interior", "Values", state_.stencil->interior,
        {{"index", state_.stencil->indices, "Index"}, {"fed", reads, "Fed"}, {"taps", others_.reads(), "Taps"}});
  }
  source.append(cat("struct Strip {\nstatic constexpr bool pairs = ", pairs.has_value(),
                    ";\nstatic constexpr int rounds = ", rounds_, ", reach_y = ", reach_y_, ", reach_x = ", reach_x_,
                    ", halo = ", halo(),
                    ";\ntemplate <class L>\nstatic ACCEL_DEVICE Fed taps(const L& lines, int x) {\nreturn {\n"));
  for (const Tap& tap : taps_) {
    source.append(cat("lines.at(", tap.offset[1], ", x + ", tap.offset[2], pairs ? ").words[" : ").v",
                      state_.leaf_of_input(tap.input), pairs ? "],\n" : ",\n"));
  }
  source.append("};\n}\n};\n");
  source.entry(
      "stencil_strips", strip_threads, line_registers_ <= registers_for_lines ? 3 : 2,
      "i64 row_length, i64 top, i64 bottom, i64 left, i64 right, i64 across, i64 rows",
      cat("const Strips strips{row_length, top, bottom, left, right, across, rows};\n"
          "const u32 number = u32(block_index()) * ",
          strip_threads / warp_size,
          " + shuffle(warp_index(), 0);\n"
          "rounds_on_strip<Strip, Interior, Index, Inputs, Outputs, Patch, Windows>(a, faults, strips, number);"));
  return std::move(source).text();
}

void RoundStrips::launch(Launcher& launcher, Variant variant, Int row_length, std::span<const Int> core,
                         const Box& cores) const {
  const Function& function = launcher.function(variant, "stencil_strips");
  const Int left = cores.begin.back() * core.back();
  Int right = cores.end.back() * core.back();
  Int top = cores.begin[0] * core[0];
  Int bottom = cores.end[0] * core[0];
  if (core.size() == 1) {
    row_length = useful_columns();
    top = 0;
    bottom = divide_up(right - left, row_length);
    right = left + row_length;
  }
  const Int across = divide_up(right - left, useful_columns());

  // Each strip pays for rows above and below it, so they are as tall as fills the device a whole number of times.
  constexpr int warps = strip_threads / warp_size;
  const Int resident =
      Int{limits_.multiprocessors} * warps * std::max(1, launcher.resident_blocks(function, strip_threads, 0));
  const Int waves = divide_up(across * divide_up(bottom - top, tallest_strip), resident);
  const Int rows = std::max(divide_up(bottom - top, std::max<Int>(1, waves * resident / across)), rounds_ * reach_y_);
  launcher.launch(function, {divide_up(across * divide_up(bottom - top, rows), warps), strip_threads}, row_length, top,
                  bottom, left, right, across, rows);
}

}  // namespace accel::cuda
