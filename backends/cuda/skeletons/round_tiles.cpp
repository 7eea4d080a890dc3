// Bounds how far the boundary rules can send a read, and shapes a tile around that.
#include "cuda/skeletons/round_tiles.hpp"

#include "cuda/skeletons/taps.hpp"
#include "cuda/skeletons/unrolling.hpp"

namespace accel::cuda {

using ir::Id;

namespace {

constexpr std::string_view round_tiles_text =
#include "embedded/cuda_round_tiles.inc"
    ;

/// A thread keeps the place of each tap of each of its cells in a register.
constexpr Int most_places = 36;
constexpr Int widest_cell = 32;
constexpr Int most_tile_rounds = 64;
/// A tile has too few cells for halos on more axes.
constexpr std::size_t highest_tile_rank = 5;
constexpr Int cycles_to_load_tile = 3000;

std::string axis_table(std::string_view name, std::span<const Int> values) {
  std::string text = cat("static ACCEL_DEVICE constexpr int ", name, "(int axis) { return ");
  for (std::size_t axis = 0; axis + 1 < values.size(); ++axis)
    text += cat("axis == ", axis, " ? ", values[axis], " : ");
  return cat(text, values.back(), "; }\n");
}

}  // namespace

std::optional<RoundTiles> RoundTiles::find(const RoundState& state, const Limits& limits) {
  RoundTiles tiles;
  tiles.state_ = state;
  tiles.limits_ = limits;
  tiles.reads_ = state.reads(state.stencil->values);
  if (tiles.reads_.empty() || state.stencil->extents.size() > highest_tile_rank || state.bytes() > widest_cell ||
      !tiles.find_reaches()) {
    return std::nullopt;
  }
  tiles.shape_tile();
  return tiles.most_rounds_ > 1 ? std::optional(std::move(tiles)) : std::nullopt;
}

bool RoundTiles::find_reaches() {
  const ir::Graph& graph = state_.kernel->graph;
  reaches_.resize(state_.stencil->extents.size());
  for (const Id read : reads_) {
    const Id position = graph[read].operands[1];
    if (std::ranges::find(positions_, position) != positions_.end()) continue;
    positions_.push_back(position);
    const std::optional<ir::Ids> coordinates = coordinates_of(graph, *state_.stencil, position);
    if (!coordinates || std::ssize(positions_) > most_places) return false;
    for (std::size_t axis = 0; axis < reaches_.size(); ++axis) {
      const Id coordinate = (*coordinates)[axis];
      const auto distance =
          distance_around(graph, coordinate, state_.stencil->indices[axis], state_.stencil->extents[axis]);
      if (!distance) return false;
      reaches_[axis] = std::max(reaches_[axis], *distance);
      coordinates_.push_back(coordinate);
    }
  }
  return true;
}

void RoundTiles::shape_tile() {
  threads_ = limits_.small_tiles ? 256 : 1024;
  const Int room = static_cast<Int>(limits_.shared_per_block) / (2 * state_.bytes() * threads_);
  const Int registers = std::ssize(positions_) + divide_up(state_.bytes(), 4) - 1;
  const int most_cells = power_of_two_below(std::min(room, most_places / registers), 4);
  cells_ = affordable_copies(state_.kernel->graph, state_.stencil->values, most_cells, 2048);

  // The axes with a halo take turns to double, from the innermost.
  sides_.assign(reaches_.size(), 1);
  for (Int left = Int{threads_} * cells_; left > 1;) {
    for (std::size_t axis = sides_.size(); axis-- > 0 && left > 1;) {
      if (reaches_[axis] == 0 && axis + 1 < sides_.size()) continue;
      sides_[axis] *= 2;
      left /= 2;
    }
  }
  most_rounds_ = most_tile_rounds;
  for (std::size_t axis = 0; axis < sides_.size(); ++axis) {
    if (reaches_[axis] > 0) most_rounds_ = std::min(most_rounds_, sides_[axis] / 4 / reaches_[axis]);
  }
  cycles_of_warp_ = std::max<Int>((std::ssize(positions_) + 1) * divide_up(state_.bytes(), 4),
                                  count_operations(state_.kernel->graph, state_.stencil->values) / 8);
}

std::vector<Int> RoundTiles::core(std::span<const Int> extents, Int rounds) const {
  std::vector<Int> core(sides_.size());
  for (std::size_t axis = 0; axis < core.size(); ++axis) core[axis] = sides_[axis] - 2 * rounds * reaches_[axis];
  // Strips of vectors start where cores do.
  if (core.back() >= 8) core.back() -= core.back() % 4;
  // On a small grid, thinner cores leave no multiprocessor idle.
  const Int layers = limits_.multiprocessors / (cut(extents, core).count_outside() / divide_up(extents[0], core[0]));
  if (layers > 0) core[0] = std::min(core[0], divide_up(extents[0], layers));
  return core;
}

Box RoundTiles::cut(std::span<const Int> extents, std::span<const Int> core) {
  std::vector<Int> counts(extents.size());
  std::ranges::transform(extents, core, counts.begin(), divide_up);
  return Box(std::move(counts));
}

Int RoundTiles::cycles(std::span<const Int> extents, Int rounds) const {
  const std::vector<Int> inner = core(extents, rounds);
  Int cells_halfway = 1;
  for (std::size_t axis = 0; axis < inner.size(); ++axis) cells_halfway *= inner[axis] + rounds * reaches_[axis];
  const Int waves = divide_up(cut(extents, inner).count_outside(), limits_.multiprocessors);
  return waves * (cycles_to_load_tile + rounds * divide_up(cells_halfway, warp_size) * cycles_of_warp_);
}

std::string RoundTiles::source() const {
  const std::size_t rank = sides_.size();
  Source source(*state_.kernel, round_tiles_text);
  state_.describe(source, false);
  source.record("Taps", reads_);
  source.record("Targets", coordinates_);
  const Argument index{"index", state_.stencil->indices, "Index"};
  source.function("Locate", "Targets", coordinates_, {index});
  source.function("Cell", "Values", state_.stencil->values, {index, {"taps", reads_, "Taps"}});
  source.append(cat("struct Tile {\nstatic constexpr int threads = ", threads_, ", cells = ", cells_,
                    ", taps = ", positions_.size(), ";\n", axis_table("side", sides_), axis_table("reach", reaches_),
                    "static ACCEL_DEVICE Taps leaves(const Values* at) {\nreturn {\n"));
  for (const Id read : reads_) {
    const auto tap = std::ranges::find(positions_, state_.kernel->graph[read].operands[1]) - positions_.begin();
    source.append(cat("at[", tap, "].v", state_.leaf_of_read(read), ",\n"));
  }
  source.append("};\n}\n};\n");
  std::string extras = "i64 rounds";
  std::string body = cat("const i64 grid[] = ", per_axis(extras, "grid", rank), ";\n");
  body += cat("const i64 core[] = ", per_axis(extras, "core", rank), ";\n");
  body += Box::declare(extras, rank);
  body += "rounds_on_tile<Tile, Locate, Cell, Index, Inputs, Outputs>(a, faults, grid, core, box, int(rounds));";
  source.entry("stencil_tiles", threads_, 1, extras, body);
  return std::move(source).text();
}

void RoundTiles::launch(Launcher& launcher, Variant variant, std::span<const Int> extents, std::span<const Int> core,
                        const Box& cores, Int rounds) const {
  std::vector<std::uint64_t> words{static_cast<std::uint64_t>(rounds)};
  for (const auto list : {extents, core}) words.insert(words.end(), list.begin(), list.end());
  cores.append_to(words);
  const auto shared = static_cast<std::size_t>(2 * state_.bytes() * threads_ * cells_);
  launcher.launch_words(launcher.function(variant, "stencil_tiles"), {cores.count_outside(), threads_, shared}, words);
}

}  // namespace accel::cuda
