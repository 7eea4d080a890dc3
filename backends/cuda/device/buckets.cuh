// A scatter all over an array far larger than L2, where each store would make memory read and write a whole sector.
// Elements are first dealt into buckets by target. Each bucket's stores then meet in L2.
//
// Whatever finds no room is stored at once, so no result depends on how the targets are spread.
#pragma once

#include "permute.cuh"

/// The Body's element has one leaf. There are fewer than 2^32 bins.
template <class Body, class T, int threads, int depth, int buckets, int staged>
struct BucketedScatter {
  static constexpr int tile = threads * depth * Body::Reads::width;

  struct alignas(sizeof(T) <= 4 ? 8 : 16) Entry {
    u32 target;
    T value;
  };

  /// Each block looks at a tile, and adds a vote if most of its elements go to cache lines of their own.
  static ACCEL_DEVICE void probe(const Parameters& a, Faults& faults, i64 size, u32* votes) {
    constexpr int words = tile / 4;
    ACCEL_SHARED(seen, u32[words + 1]);
    for (int k = thread_index(); k <= words; k += threads) seen[k] = 0;
    sync_block();
    u32 fresh = 0;
    for_each_in_tile<Body, true, threads, depth>(
        a, faults, size, size / tile * block_index() / grid_blocks() * tile, [&](const auto& element) {
          const u32 hash = u32(u64(element.v1) * sizeof(T) / 128) * 0x9E3779B1u, bit = 1u << (hash >> 27);
          if (element.v0 && (atomic_or(seen + (hash >> 14) % words, bit) & bit) == 0) ++fresh;
        });
    atomic_add(seen + words, fresh);
    sync_block();
    if (thread_index() == 0 && seen[words] > tile / 2) atomic_add(votes, 1u);
  }

  /// Deals the tiles from `begin` to `end`. A target's bucket is the upper word of its product with `scale`. Each has
  /// `room` entries, and `filled` counts those offered to it.
  static ACCEL_DEVICE void deal(const Parameters& a, Faults& faults, i64 begin, i64 end, u32 scale, Entry* entries,
                                u32 room, u32* filled) {
    ACCEL_SHARED(counts, u32[buckets]);
    ACCEL_SHARED(places, u32[buckets]);
    Entry* const stage = reinterpret_cast<Entry*>(dynamic_shared());
    for (begin += block_index() * tile; begin < end; begin += grid_blocks() * tile) {
      if (thread_index() < buckets) counts[thread_index()] = 0;
      sync_block();
      for_each_in_tile<Body, true, threads, depth>(a, faults, end, begin, [&](const auto& element) {
        if (!element.v0) return;
        const u32 bucket = u32(u64(u32(element.v1)) * scale >> 32), slot = atomic_add(counts + bucket, 1u);
        if (slot < staged) {
          stage[bucket * staged + slot] = {u32(element.v1), element.v2};
        } else {
          a.out0[element.v1] = element.v2;
        }
      });
      sync_block();
      if (const int bucket = thread_index(); bucket < buckets) {
        counts[bucket] = lesser<u32>(counts[bucket], staged);
        places[bucket] = atomic_add(filled + bucket, counts[bucket]);
      }
      sync_block();
      for (int bucket = warp_index(); bucket < buckets; bucket += threads / warp_size) {
        for (u32 slot = lane_index(); slot < counts[bucket]; slot += warp_size) {
          const Entry entry = stage[bucket * staged + slot];
          if (places[bucket] + slot < room) {
            store_streaming(entries + i64(bucket) * room + places[bucket] + slot, entry);
          } else {
            a.out0[entry.target] = entry.value;
          }
        }
      }
      sync_block();
    }
  }

  /// Blocks take pieces by `tickets`, which keeps them all within a few buckets. `room` is a multiple of `batch` for
  /// each thread.
  template <int batch>
  static ACCEL_DEVICE void deliver(const Parameters& a, const Entry* entries, u32 room, const u32* filled,
                                   u32* tickets) {
    ACCEL_SHARED(ticket, u32);
    const u32 pieces = room / (threads * batch);
    for (;;) {
      sync_block();
      if (thread_index() == 0) ticket = atomic_add(tickets, 1u);
      sync_block();
      const u32 piece = ticket;
      if (piece >= pieces * buckets) return;
      const u32 bucket = piece / pieces, first = piece % pieces * (threads * batch) + thread_index(),
                count = filled[bucket];
      Entry held[batch] = {};
      ACCEL_UNROLL for (int k = 0; k < batch; ++k) {
        if (first + k * threads < count) held[k] = load_streaming(entries + i64(bucket) * room + first + k * threads);
      }
      ACCEL_UNROLL for (int k = 0; k < batch; ++k) {
        if (first + k * threads < count) a.out0[held[k].target] = held[k].value;
      }
    }
  }
};
