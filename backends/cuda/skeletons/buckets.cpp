// Only the device knows where the elements go. So the kernels of both ways are queued, a probe votes, and those of the
// other way end at once.
#include "cuda/skeletons/buckets.hpp"

#include <accel/error.hpp>

#include "cuda/skeletons/sizes.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view buckets_text =
#include "embedded/cuda_buckets.inc"
    ;

constexpr int items_of_tile = 8, delivered_at_once = 4;

}  // namespace

Buckets::Buckets(ir::Type type, int threads, int items, int width, const Limits& limits)
    : type_(type),
      limits_(limits),
      threads_(threads),
      items_(std::min(items, std::max(items_of_tile, width))),
      width_(width),
      count_(limits.small_tiles ? 16 : 128),
      probes_(limits.small_tiles ? 4 : 64) {}

bool Buckets::suit(Int size, Int bins) const {
  const Int fewest_bytes = limits_.small_tiles ? 1 << 17 : 2 * static_cast<Int>(limits_.l2_bytes);
  const Int bytes = bins * static_cast<Int>(size_of(type_));
  // With less than an element for each sector, stores would not meet anyway.
  return items_ >= items_of_tile && shared_bytes() + 2048 <= limits_.shared_per_block && bytes >= fewest_bytes &&
         bins < Int{1} << 32 && size >= bytes / 32;
}

std::string Buckets::write(Source& source) const {
  source.append(buckets_text);
  source.append(cat("using Buckets = BucketedScatter<Body, ", codegen::type_name(type_), ", ", threads_, ", ",
                    items_ / width_, ", ", count_, ", ", staged(), ">;\n"));
  const std::string is_scattered = cat("*votes > ", probes_ / 2);
  source.entry("probe", threads_, 1, "u32* votes", "Buckets::probe(a, faults, size_of_permute(a), votes);");
  const std::string extras = "const u32* votes, Buckets::Entry* entries, i64 room, u32* filled";
  source.entry("deal", threads_, 3, extras + ", i64 begin, i64 end, i64 scale",
               cat("if (", is_scattered,
                   ") Buckets::deal(a, faults, begin, lesser(end, size_of_permute(a)), u32(scale), entries, u32(room), "
                   "filled);"));
  source.entry("deliver", threads_, 1, extras,
               cat("if (", is_scattered, ") Buckets::deliver<", delivered_at_once,
                   ">(a, entries, u32(room), filled, filled + ", count_, ");"));
  return cat("if (", is_scattered, ") return;\n");
}

std::optional<void*> Buckets::launch(Launcher& launcher, Variant variant, Int size, Int bins) const {
  // The buckets take about as much memory as the result, so they may have to be filled several times.
  const Int most_in_round = std::min(bins * static_cast<Int>(size_of(type_)) / entry_bytes(), Int{1} << 31);
  const Int rounds = divide_up(size, most_in_round);
  const Int in_round = round_up(divide_up(size, rounds), tile());
  const Int room = round_up(in_round / count_ * 9 / 8, Int{threads_} * delivered_at_once);
  const Int filled_bytes = (count_ + 1) * Int{4};  // Each round's counts, and its tickets.
  void* votes = nullptr;
  void* entries = nullptr;
  try {
    votes = launcher.zeroed_scratch((rounds + 1) * filled_bytes);
    entries = launcher.scratch(count_ * room * entry_bytes());
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
  launcher.launch(launcher.function(variant, "probe"), {probes_, threads_}, votes);

  const Function& deal = launcher.function(variant, "deal");
  const Function& deliver = launcher.function(variant, "deliver");
  const auto wave = [&](const Function& function, std::size_t shared) {
    return Grid{Int{limits_.multiprocessors} * std::max(1, launcher.resident_blocks(function, threads_, shared)),
                threads_, shared};
  };
  for (Int round = 0; round < rounds; ++round) {
    const std::uintptr_t filled = reinterpret_cast<std::uintptr_t>(votes) + (round + 1) * filled_bytes;
    launcher.launch(deal, wave(deal, shared_bytes()), votes, entries, room, filled, round * in_round,
                    (round + 1) * in_round, (Int{count_} << 32) / bins);
    launcher.launch(deliver, wave(deliver, 0), votes, entries, room, filled);
  }
  return votes;
}

}  // namespace accel::cuda
