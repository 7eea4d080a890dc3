// Permutes. A block combines what it can in slots of shared memory, and sends each slot to its bin when it ends.
//
// The Body gives an element: v0, whether it is sent; v1, its target; then its leaves, which value_of makes a Value.
// An Updater has is_cheap, clear(slot), update(slot, value), take(slot, value) and send(target, value).
#pragma once

#include "atomics.cuh"
#include "vectors.cuh"

/// One leaf under a primitive operator. Its slots hold a Slot each, and follow `slot_bytes_before` for each slot.
template <class Slot, Atomic atomic, int slot_bytes_before>
struct LeafRule {
  using Held = Slot;
  static constexpr Atomic hardware = atomic;
  Slot identity;

  static ACCEL_DEVICE Slot* slots(int count) {
    return reinterpret_cast<Slot*>(dynamic_shared() + count * slot_bytes_before);
  }
};

/// For leaves that combine independently. Rules::each(a, f) calls f(output, leaf, its LeafRule).
template <class Combine, class Rules>
struct LeafUpdater {
  using Value = typename Combine::Value;
  static constexpr bool is_cheap = true;
  const Parameters& a;
  Faults& faults;
  int slot_count;

  template <class T>
  ACCEL_DEVICE T combine(T Value::* leaf, T old, const Value& value) const {
    Value left = value;
    left.*leaf = old;
    return Combine::at(a, faults, left, value).*leaf;
  }

  ACCEL_DEVICE void clear(int slot) const {
    Rules::each(a, [&](auto*, auto, auto rule) { rule.slots(slot_count)[slot] = rule.identity; });
  }
  ACCEL_DEVICE void update(int slot, const Value& value) const {
    Rules::each(a, [&]<class T, class Rule>(T*, T Value::* leaf, Rule) {
      using Held = typename Rule::Held;
      update_leaf<Memory::shared, Rule::hardware>(Rule::slots(slot_count) + slot, Held(value.*leaf),
                                                  [&](Held old) { return Held(combine(leaf, T(old), value)); });
    });
  }
  ACCEL_DEVICE bool take(int slot, Value& value) const {
    bool changed = false;
    Rules::each(a, [&]<class T, class Rule>(T*, T Value::* leaf, Rule rule) {
      using Word = WordOf<typename Rule::Held>;
      const auto held = Rule::slots(slot_count)[slot];
      value.*leaf = T(held);
      changed |= same_bits<Word>(held) != same_bits<Word>(rule.identity);
    });
    return changed;
  }
  ACCEL_DEVICE void send(i64 target, const Value& value) const {
    Rules::each(a, [&]<class T, class Rule>(T* output, T Value::* leaf, Rule) {
      update_leaf<Memory::global, Rule::hardware>(output + target, value.*leaf,
                                                  [&](T old) { return combine(leaf, old, value); });
    });
  }
};

/// For any other operator. A slot is a lock, which also says whether the slot is filled, and the words of a Value.
/// Bins share `lock_count` locks, unless they are `swappable`: one leaf of up to 8 bytes.
template <class Combine, class Outputs, bool swappable, int lock_count>
struct LockingUpdater {
  using Value = typename Combine::Value;
  static constexpr bool is_cheap = false;
  static constexpr int word_count = divide_up<int>(sizeof(Value), 4);
  const Parameters& a;
  Faults& faults;
  int slot_count;
  u32* locks;

  ACCEL_DEVICE u32* lock(int slot) const { return reinterpret_cast<u32*>(dynamic_shared()) + slot; }
  ACCEL_DEVICE u32* word(int slot, int k) const { return lock(slot) + (k + 1) * slot_count; }

  // The words move by atomics, as a race checker knows nothing of locks.
  ACCEL_DEVICE Value read(int slot) const {
    u32 words[word_count];
    ACCEL_UNROLL for (int k = 0; k < word_count; ++k) words[k] = atomic_or(word(slot, k), 0u);
    Value value;
    copy_bytes(&value, words, sizeof(Value));
    return value;
  }

  ACCEL_DEVICE void clear(int slot) const { *lock(slot) = 0; }
  ACCEL_DEVICE void update(int slot, const Value& value) const {
    with_lock<Memory::shared>(lock(slot), [&](u32 filled) {
      const Value next = filled ? Combine::at(a, faults, read(slot), value) : value;
      u32 words[word_count] = {};
      copy_bytes(words, &next, sizeof(Value));
      ACCEL_UNROLL for (int k = 0; k < word_count; ++k) atomic_exchange(word(slot, k), words[k]);
      return 1u;
    });
  }
  ACCEL_DEVICE bool take(int slot, Value& value) const {
    if (*lock(slot) == 0) return false;
    value = read(slot);
    return true;
  }
  ACCEL_DEVICE void send(i64 target, const Value& value) const {
    if constexpr (swappable) {
      update_by_swapping<Memory::global>(a.out0 + target,
                                         [&](auto old) { return Combine::at(a, faults, Value{old}, value).v0; });
    } else {
      with_lock<Memory::global>(locks + u64(target) % lock_count, [&](u32) {
        Value old;
        Outputs::each(a, [&](auto* output, auto leaf) { old.*leaf = load_volatile(output + target); });
        const Value next = Combine::at(a, faults, old, value);
        Outputs::each(a, [&](auto* output, auto leaf) { store_volatile(output + target, next.*leaf); });
        return 0u;
      });
    }
  }
};

/// Calls f(element) for each of the tile of `depth` vectors for each thread that starts at `begin`.
template <class Body, int threads, int depth, class F>
ACCEL_DEVICE void for_each_in_tile(const Parameters& a, Faults& faults, i64 size, i64 begin, F f) {
  using Reads = typename Body::Reads;
  constexpr int width = Reads::width, step = threads * width;
  const auto visit = [&](Faults& notes, const Vector<Reads>& vector, int lane, bool wanted) {
    const auto element = Body::at(a, notes, vector, lane);
    if (wanted) f(element);
  };
  const i64 first = begin + thread_index() * width;
  const bool whole = depth * width > 1 && first + (depth - 1) * step + width <= size;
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
template <class Body, int threads, int depth, class F>
ACCEL_DEVICE void for_each_element(const Parameters& a, Faults& faults, i64 size, F f) {
  constexpr int tile = threads * Body::Reads::width * depth;
  for (i64 begin = block_index() * tile; begin < size; begin += grid_blocks() * tile) {
    for_each_in_tile<Body, threads, depth>(a, faults, size, begin, f);
  }
}

/// Few bins: each has `copies` slots, a power of two, and with 32 no two lanes of a warp meet. The slots come in whole
/// warps; the last warp of them takes the elements that are not sent, which is cheaper than a branch around each
/// update.
template <class Body, class Combine, int threads, int depth, class Updater, class ValueOf>
ACCEL_DEVICE void permute_private(const Parameters& a, Faults& faults, i64 size, const Updater& updater,
                                  ValueOf value_of, int copies) {
  for (int slot = thread_index(); slot < updater.slot_count; slot += threads) updater.clear(slot);
  sync_block();
  const int copy = lane_index() & (copies - 1), bin_slots = updater.slot_count - warp_size;
  for_each_element<Body, threads, depth>(a, faults, size, [&](const auto& element) {
    const int slot = element.v0 ? int(element.v1) * copies + copy : bin_slots + lane_index();
    if (element.v0 || Updater::is_cheap) updater.update(slot, value_of(element));
  });
  faults.publish();
  sync_block();

  for (int slot = thread_index(); slot < bin_slots; slot += threads) {
    typename Combine::Value total{};
    bool filled = updater.take(slot, total);
    ACCEL_NO_UNROLL for (int by = 1; by < copies; by *= 2) {
      const auto other = shuffle_xor(total, by);
      if (shuffle_xor(filled, by)) {
        total = filled ? Combine::at(a, faults, total, other) : other;
        filled = true;
      }
    }
    if (filled && copy == 0) updater.send(slot >> first_lane(copies), total);
  }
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
    owned ? updater.update(slot, value_of(element)) : updater.send(element.v1, value_of(element));
  };

  for (i64 begin = block_index() * tile; begin < size;) {
    for (int slot = thread_index(); slot < updater.slot_count; slot += threads) {
      updater.clear(slot);
      owners[slot] = vacant;
    }
    sync_block();
    ACCEL_NO_UNROLL for (int k = 0; k < tiles_in_turn && begin < size; ++k, begin += grid_blocks() * tile) {
      for_each_in_tile<Body, threads, depth>(a, faults, size, begin, place);
    }
    faults.publish();
    sync_block();
    for (int slot = thread_index(); slot < updater.slot_count; slot += threads) {
      typename Combine::Value total{};
      if (updater.take(slot, total)) updater.send(owners[slot], total);
    }
  }
}
