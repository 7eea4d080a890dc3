// Stream compaction in one pass: a scan of how many elements survive, and a detour through shared memory so that each
// warp writes its survivors as one coalesced run.
#pragma once

#include "tiles.cuh"

template <class T>
struct Count {
  using Value = T;
  static ACCEL_DEVICE T at(const Parameters&, Faults&, T left, T right) { return left + right; }
};

/// Finds where each vector's survivors start among the warp's, and returns how many the warp has.
template <int depth>
ACCEL_DEVICE int rank_survivors(const Parameters& a, Faults& faults, const u32 (&kept)[depth], int (&ranks)[depth]) {
  int total = 0;
  // One scan serves two rounds, in the halves of a word.
  ACCEL_UNROLL for (int u = 0; u < depth; u += 2) {
    const int other = lesser(u + 1, depth - 1);
    const u32 own = count_lanes(kept[u]) | (other > u ? count_lanes(kept[other]) << 16 : 0);
    const u32 through = scan_lanes<Count<u32>>(a, faults, own, lane_index());
    const u32 all = shuffle(through, warp_size - 1);
    ranks[u] = total + int((through - own) & 0xffff);
    total += int(all & 0xffff);
    if (other > u) ranks[other] = total + int((through - own) >> 16);
    total += int(all >> 16);
  }
  return total;
}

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
  u32 kept[depth];
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    kept[u] = 0;
    ACCEL_UNROLL for (int k = 0; k < width; ++k) {
      items[u][k] = Elements::at(a, faults, vectors[u], k);
      if (items[u][k].*keep) kept[u] |= 1u << k;
    }
    if (count < tile) kept[u] &= ~lanes_from<width>(count - offset - u * step);
  }
  int ranks[depth];
  const int warp_count = rank_survivors(a, faults, kept, ranks);

  i64 start = warp_count;
  const Link<i64> link{statuses, number, number == tiles - 1};
  if (!chain_warps<Count<i64>, threads>(a, faults, link, false, false, start)) start = 0;

  ACCEL_SHARED(stages, u8[threads / warp_size][depth * step * widest]);
  Outputs::each(a, [&](auto* output, auto leaf) {
    const auto stage = reinterpret_cast<decltype(output)>(stages[warp_index()]);
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      int rank = ranks[u];
      ACCEL_UNROLL for (int k = 0; k < width; ++k) {
        if ((kept[u] >> k & 1) != 0) stage[rank++] = items[u][k].*leaf;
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
