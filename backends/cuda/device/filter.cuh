// Stream compaction in one pass: a scan of how many elements survive, and a detour through shared memory so that each
// warp writes its survivors as one coalesced run.
#pragma once

#include "tiles.cuh"

template <class T>
struct Count {
  using Value = T;
  static ACCEL_DEVICE T at(const Parameters&, Faults&, T left, T right) { return left + right; }
};

/// Where the survivors of each of a lane's vectors start among those of its warp. Two rounds share a word, and a scan.
template <int depth, int width>
class Ranks {
 public:
  /// `kept` has a bit for each element.
  ACCEL_DEVICE Ranks(const Parameters& a, Faults& faults, u32 kept) {
    const auto survivors = [&](int u) { return u < depth ? count_lanes(kept & lanes_from<width>(0) << u * width) : 0; };
    ACCEL_UNROLL for (int u = 0; u < depth; u += 2) {
      const u32 own = survivors(u) | survivors(u + 1) << 16;
      const u32 through = scan_lanes<Count<u32>>(a, faults, own, lane_index());
      const u32 all = shuffle(through, warp_size - 1);
      pairs_[u / 2] = through - own + total_ * 0x10001u + (all << 16);
      total_ += (all & 0xffff) + (all >> 16);
    }
  }

  ACCEL_DEVICE int operator[](int u) const { return pairs_[u / 2] >> u % 2 * 16 & 0xffff; }
  ACCEL_DEVICE int total() const { return total_; }

 private:
  static_assert(depth * width <= 32);
  u32 pairs_[divide_up(depth, 2)];
  u32 total_ = 0;
};

/// `Elements` gives a record with the outputs' leaves, none over `widest` bytes, and the flag that `keep` points to.
template <class Elements, class Outputs, int threads, int depth, int widest, class Flag>
ACCEL_DEVICE void filter_tiles(const Parameters& a, Faults& faults, Flag keep, i64* survivors, i64 size, i64 ahead,
                               u32* counter, Status<i64>* statuses) {
  using Reads = typename Elements::Reads;
  constexpr int width = Reads::width;
  constexpr int step = warp_size * width;
  constexpr int tile = threads * depth * width;

  const i64 number = take_ticket(counter);
  const i64 tiles = divide_up(size, i64(tile));
  if (size == 0 && number == 0 && thread_index() == 0) *survivors = 0;
  if (number >= tiles) return;
  const i64 base = number * tile;
  const int count = int(lesser(size - base, i64(tile)));
  const int offset = warp_index() * depth * step + lane_index() * width;

  Vector<Reads> vectors[depth];
  load_vectors(a, 0, base, offset, step, count, vectors);
  prefetch_tile<Reads, threads, depth>(a, base + ahead * tile, size);

  typename Elements::Result items[depth][width];
  u32 kept = 0;
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    ACCEL_UNROLL for (int k = 0; k < width; ++k) {
      items[u][k] = Elements::at(a, faults, vectors[u], k);
      if (items[u][k].*keep) kept |= 1u << (u * width + k);
    }
    if (count < tile) kept &= ~(lanes_from<width>(count - offset - u * step) << u * width);
  }
  const Ranks<depth, width> ranks(a, faults, kept);
  const int warp_count = ranks.total();

  i64 start = warp_count;
  const Link<i64> link{statuses, number, number == tiles - 1};
  if (!chain_warps<Count<i64>, threads>(a, faults, link, false, false, start)) start = 0;

  ACCEL_SHARED(stages, u8[threads / warp_size][depth * step * widest]);
  Outputs::each(a, [&](auto* output, auto leaf) {
    const auto stage = reinterpret_cast<decltype(output)>(stages[warp_index()]);
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      int rank = ranks[u];
      ACCEL_UNROLL for (int k = 0; k < width; ++k) {
        if ((kept >> (u * width + k) & 1) != 0) stage[rank++] = items[u][k].*leaf;
      }
    }
    sync_warp();
    // A short first round puts the later ones on the edges of lines.
    const int lead = int(-start & (warp_size - 1));
    if (lane_index() < lesser(lead, warp_count)) output[start + lane_index()] = stage[lane_index()];
    for (int at = lead + lane_index(); at < warp_count; at += warp_size) output[start + at] = stage[at];
    sync_warp();
  });
  if (number == tiles - 1 && thread_index() == threads - 1) *survivors = start + warp_count;
}
