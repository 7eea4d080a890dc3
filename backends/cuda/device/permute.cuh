// Permutes. A block combines what it can in slots of shared memory, and sends each slot to its bin when it ends.
//
// The Body gives an element: v0, whether it is sent; v1, its target; then its leaves, which value_of makes a Value.
#pragma once

#include "updaters.cuh"

/// Calls f(element) for each of the tile of `depth` vectors for each thread that starts at `begin`. Unless f is
/// `harmless`, it might fail on a dummy value, so an element's own fault is published first.
template <class Body, bool harmless, int threads, int depth, class F>
ACCEL_DEVICE void for_each_in_tile(const Parameters& a, Faults& faults, i64 size, i64 begin, F f) {
  using Reads = typename Body::Reads;
  constexpr int width = Reads::width, step = threads * width;
  const auto visit = [&](Faults& notes, const Vector<Reads>& vector, int lane, bool wanted) {
    const auto element = Body::at(a, notes, vector, lane);
    if (!harmless && !Body::harmless) notes.publish();
    if (wanted) f(element);
  };
  // Lanes that have parted in a loop that retries do not meet again by themselves, and their loads would scatter.
  sync_warp();
  const i64 first = begin + thread_index() * width;
  const bool whole = (harmless || Body::harmless) && depth * width > 1 && first + (depth - 1) * step + width <= size;
  const auto visit_whole = [&](Faults& notes) {
    Vector<Reads> vectors[depth];
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) vectors[u] = load_whole<Reads>(a, 0, first + u * step);
    ACCEL_UNROLL for (int k = 0; k < depth * width; ++k) visit(notes, vectors[k / width], k % width, true);
  };
  if (whole && !faults.would_fail(visit_whole)) return;
  // The last tile, or one whose fault has yet to be noted.
  ACCEL_NO_UNROLL for (i64 at = first; at < lesser(size, first + step * depth); at += step) {
    const auto vector = load_clamped<Reads>(a, 0, at, 0, int(lesser<i64>(size - at, width)));
    ACCEL_UNROLL for (int lane = 0; lane < width; ++lane) visit(faults, vector, lane, !whole && lane <= vector.last);
  }
}

/// The blocks take turns at the tiles.
template <class Body, bool harmless, int threads, int depth, class F>
ACCEL_DEVICE void for_each_element(const Parameters& a, Faults& faults, i64 size, F f) {
  constexpr int tile = threads * Body::Reads::width * depth;
  for (i64 begin = block_index() * tile; begin < size; begin += grid_blocks() * tile) {
    for_each_in_tile<Body, harmless, threads, depth>(a, faults, size, begin, f);
  }
}

/// As for_each_element, where `is_idle(element)` holds for most, and says that f would do nothing. All of a tile is
/// tested with no branch, and then the few elements that need f are evaluated again, by Single.
template <class Body, class Single, int threads, int depth, class IsIdle, class F>
ACCEL_DEVICE void for_each_active(const Parameters& a, Faults& faults, i64 size, IsIdle is_idle, F f) {
  using Reads = typename Body::Reads;
  constexpr int width = Reads::width, step = threads * width, tile = step * depth;
  for (i64 begin = block_index() * tile; begin < size; begin += grid_blocks() * tile) {
    sync_warp();
    const i64 first = begin + thread_index() * width;
    u32 active = 0;
    const auto test = [&](Faults& notes) {
      Vector<Reads> vectors[depth];
      ACCEL_UNROLL for (int u = 0; u < depth; ++u) vectors[u] = load_whole<Reads>(a, 0, first + u * step);
      ACCEL_UNROLL for (int k = 0; k < depth * width; ++k) {
        active |= u32(!is_idle(Body::at(a, notes, vectors[k / width], k % width))) << k;
      }
    };
    if (first + (depth - 1) * step + width > size || faults.would_fail(test))
      active = all_lanes >> (32 - depth * width);
    for (; active != 0; active &= active - 1) {
      const int k = first_lane(active);
      const i64 index = first + k / width * step + k % width;
      if (index < size) f(Single::at(a, faults, index));
    }
  }
}

/// Keeps the total of one target in a thread's registers, where threads would otherwise fight over a frequent one's
/// slots. The target is chosen by a running vote.
template <class Combine>
class Favourite {
 public:
  using Value = typename Combine::Value;

  /// Calls update(target, value) at most once.
  template <class Update>
  ACCEL_DEVICE void add(const Parameters& a, Faults& faults, int target, Value value, Update update) {
    if (target == target_) {
      total_ = Combine::at(a, faults, total_, value);
      votes_ = lesser(votes_ + 3, 24);
      return;
    }
    if (votes_ > 0) {
      --votes_;
    } else {
      exchange(target, target_);
      exchange(value, total_);
    }
    if (target >= 0) update(target, value);
  }

  template <class Update>
  ACCEL_DEVICE void finish(Update update) const {
    if (target_ >= 0) update(target_, total_);
  }

 private:
  template <class T>
  static ACCEL_DEVICE void exchange(T& x, T& y) {
    const T old = x;
    x = y;
    y = old;
  }

  int target_ = -1, votes_ = 0;
  Value total_{};
};

/// A value that may be absent.
template <class Value>
struct Partial {
  Value value;
  bool filled;
};

template <class Combine, class Value>
ACCEL_DEVICE void join_partial(const Parameters& a, Faults& faults, Partial<Value>& total,
                               const Partial<Value>& other) {
  if (!other.filled) return;
  if (total.filled) {
    total.value = Combine::at(a, faults, total.value, other.value);
  } else {
    total = other;
  }
}

/// Every lane gets the total of its `team` of neighbours.
template <class Combine, class Value>
ACCEL_DEVICE void join_lanes(const Parameters& a, Faults& faults, Partial<Value>& total, int team) {
  ACCEL_NO_UNROLL for (int by = 1; by < team; by *= 2) {
    join_partial<Combine>(a, faults, total, {shuffle_xor(total.value, by), shuffle_xor(total.filled, by)});
  }
}

/// What a block's updates are like.
enum class Updates {
  direct,    ///< One atomic for each leaf.
  retrying,  ///< Threads that meet in a slot have to try again.
  rare,      ///< Few elements change a slot, as in a minimum.
};

/// Few bins: each has `copies` slots, a power of two, and with 32 no two lanes of a warp meet. The slots come in whole
/// warps; the last warp of them takes the elements that are not sent, which is cheaper than a branch around each
/// update. Given `partials`, the block leaves its
/// totals there, for merge_partials.
template <class Body, class Single, class Combine, Updates updates, int threads, int depth, class Updater,
          class ValueOf>
ACCEL_DEVICE void permute_private(const Parameters& a, Faults& faults, i64 size, const Updater& updater,
                                  ValueOf value_of, int copies, Partial<typename Combine::Value>* partials) {
  for (int slot = thread_index(); slot < updater.slot_count; slot += threads) updater.clear(slot);
  sync_block();
  const int copy = lane_index() & (copies - 1), bin_slots = updater.slot_count - warp_size;
  const auto update = [&](int target, const auto& value) { updater.update(target * copies + copy, target, value); };
  const auto slot_of = [&](const auto& element) {
    return element.v0 ? int(element.v1) * copies + copy : bin_slots + lane_index();
  };
  if constexpr (updates == Updates::rare && Combine::harmless) {
    const auto is_idle = [&](const auto& element) {
      return updater.absorbs(slot_of(element), value_of(element)) | !element.v0;
    };
    for_each_active<Body, Single, threads, depth>(a, faults, size, is_idle, [&](const auto& element) {
      if (element.v0) update(int(element.v1), value_of(element));
    });
  } else if constexpr (updates == Updates::direct) {
    for_each_element<Body, Combine::harmless, threads, depth>(
        a, faults, size, [&](const auto& element) { updater.update(slot_of(element), element.v1, value_of(element)); });
  } else {
    Favourite<Combine> favourite;
    for_each_element<Body, Combine::harmless, threads, depth>(a, faults, size, [&](const auto& element) {
      if (element.v0) favourite.add(a, faults, int(element.v1), value_of(element), update);
    });
    favourite.finish(update);
  }
  faults.publish();
  sync_block();

  for (int slot = thread_index(); slot < bin_slots; slot += threads) {
    Partial<typename Combine::Value> total{};
    total.filled = updater.take(slot, total.value);
    join_lanes<Combine>(a, faults, total, copies);
    if (copy != 0) continue;
    const int bin = slot >> first_lane(copies);
    if (!Updater::is_cheap && partials != nullptr) {
      partials[bin * grid_blocks() + block_index()] = total;
    } else if (total.filled) {
      updater.send(bin, total.value);
    }
  }
}

/// A warp for each bin sends it what `parts` blocks have left. They would have queued for its lock.
template <class Combine, int threads, class Updater>
ACCEL_DEVICE void merge_partials(const Parameters& a, Faults& faults, const Updater& updater, i64 bins, int parts,
                                 const Partial<typename Combine::Value>* partials) {
  const i64 bin = block_index() * (threads / warp_size) + warp_index();
  if (bin >= bins) return;
  Partial<typename Combine::Value> total{};
  ACCEL_NO_UNROLL for (int part = lane_index(); part < parts; part += warp_size) {
    join_partial<Combine>(a, faults, total, partials[bin * parts + part]);
  }
  join_lanes<Combine>(a, faults, total, warp_size);
  if (total.filled && lane_index() == 0) updater.send(bin, total.value);
}

/// Many bins: each slot belongs to the first target that asks for it, and other targets go straight to global memory.
/// A frequent target, whose updates would queue there, nearly always comes early. As the frequent targets may change
/// along the array, the slots start afresh after `tiles_in_turn` tiles.
template <class Body, class Combine, int threads, int depth, class Updater, class ValueOf>
ACCEL_DEVICE void permute_cached(const Parameters& a, Faults& faults, i64 size, const Updater& updater,
                                 ValueOf value_of, int tiles_in_turn, int slot_bytes) {
  constexpr u32 vacant = ~0u;
  constexpr int tile = threads * Body::Reads::width * depth;
  const int slot_bits = first_lane(updater.slot_count);
  u32* const owners = reinterpret_cast<u32*>(dynamic_shared() + updater.slot_count * slot_bytes);
  const auto place = [&](const auto& element) {
    if (!element.v0) return;
    const u32 target = u32(element.v1);
    const int slot = int(target * 0x9E3779B1u >> (32 - slot_bits));
    bool owned = false;
    if (element.v1 < i64(vacant)) {
      u32 owner = load_shared_word(owners + slot);
      if (owner == vacant) owner = atomic_cas(owners + slot, vacant, target);
      owned = owner == vacant || owner == target;
    }
    owned ? updater.update(slot, element.v1, value_of(element)) : updater.send(element.v1, value_of(element));
  };

  for (i64 begin = block_index() * tile; begin < size;) {
    for (int slot = thread_index(); slot < updater.slot_count; slot += threads) {
      updater.clear(slot);
      owners[slot] = vacant;
    }
    sync_block();
    ACCEL_NO_UNROLL for (int k = 0; k < tiles_in_turn && begin < size; ++k, begin += grid_blocks() * tile) {
      for_each_in_tile<Body, Combine::harmless, threads, depth>(a, faults, size, begin, place);
    }
    faults.publish();
    sync_block();
    for (int slot = thread_index(); slot < updater.slot_count; slot += threads) {
      typename Combine::Value total{};
      if (updater.take(slot, total)) updater.send(owners[slot], total);
    }
  }
}
