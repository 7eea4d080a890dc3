// Atomic updates of one leaf of any type, by the hardware where it can and by compare-and-swap where it cannot.
#pragma once

#include "basics.cuh"

enum class Atomic { none, add, min, max, bit_and, bit_or, bit_xor };
enum class Memory { global, shared };

/// Replaces the value at `target`, of up to 8 bytes, by f of it. One of 1 or 2 bytes goes by the word around it.
template <Memory memory, class T, class F>
ACCEL_DEVICE void update_by_swapping(T* target, F f) {
  using Own = WordOf<T>;
  using Word = typename WordOfSize<sizeof(T) < 4 ? 4 : sizeof(T)>::type;
  const int offset = sizeof(T) < 4 ? int(reinterpret_cast<u64>(target) % 4) : 0;
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<u8*>(target) - offset);
  Word seen = memory == Memory::shared ? load_shared_word(word) : load_volatile(word);
  for (;;) {
    const Own old = Own(seen >> (8 * offset));
    const Word change = Word(Own(old ^ same_bits<Own>(f(same_bits<T>(old))))) << (8 * offset);
    if (change == 0) return;
    const Word found = atomic_cas(word, seen, Word(seen ^ change));
    if (found == seen) return;
    seen = found;
  }
}

/// In global memory the hardware's f32 addition flushes subnormals. That changes nothing when it adds 2^-101 or more:
/// a subnormal is then lost in the rounding, and a sum is zero or normal.
ACCEL_DEVICE bool hardware_adds_exactly(f32 value) { return (same_bits<u32>(value) << 1 >> 24) >= 127 - 101; }
template <class T>
ACCEL_DEVICE bool hardware_adds_exactly(T) {
  return true;
}

/// The minimum or maximum, by integer atomics, in a slot that has seen no other update. Positive floats are ordered as
/// signed integers are, and negative ones backwards as unsigned. A NaN becomes the one that no number displaces.
template <Atomic atomic>
ACCEL_DEVICE void update_extreme(f32* slot, f32 value) {
  constexpr bool rises = atomic == Atomic::max;
  const i32 bits = value == value ? same_bits<i32>(value) : rises ? 0x7FFFFFFF : -1;
  if (bits >= 0) {
    i32* const word = reinterpret_cast<i32*>(slot);
    rises ? atomic_max(word, bits) : atomic_min(word, bits);
  } else {
    u32* const word = reinterpret_cast<u32*>(slot);
    rises ? atomic_min(word, u32(bits)) : atomic_max(word, u32(bits));
  }
}

/// Combines `value` into `target`. `f(old)` is the same operation, for when the hardware cannot do it.
template <Memory memory, Atomic atomic, class T, class F>
ACCEL_DEVICE void update_leaf(T* target, T value, F f) {
  if constexpr (atomic == Atomic::none || sizeof(T) < 4) {
    update_by_swapping<memory>(target, f);
  } else if constexpr (atomic == Atomic::add) {
    if (memory == Memory::shared) {
      atomic_add(target, value);
    } else if (hardware_adds_exactly(value)) {
      send_add(target, value);
    } else {
      update_by_swapping<memory>(target, f);
    }
  } else if constexpr (T(0.5) != 0) {
    memory == Memory::shared ? update_extreme<atomic>(target, value) : update_by_swapping<memory>(target, f);
  } else if constexpr (atomic == Atomic::min) {
    atomic_min(target, value);
  } else if constexpr (atomic == Atomic::max) {
    atomic_max(target, value);
  } else if constexpr (atomic == Atomic::bit_and) {
    atomic_and(target, value);
  } else if constexpr (atomic == Atomic::bit_or) {
    atomic_or(target, value);
  } else {
    atomic_xor(target, value);
  }
}

constexpr u32 lock_taken = ~0u;

/// Runs `f(state)` while it holds the lock, and leaves in it the state that `f` returns. The work is inside the loop so
/// that a lane that has the lock never waits for lanes of its warp that want it.
template <Memory memory, class F>
ACCEL_DEVICE void with_lock(u32* lock, F f) {
  const auto fence = [] { memory == Memory::shared ? fence_block() : fence_device(); };
  for (bool done = false; !done;) {
    const u32 state = atomic_exchange(lock, lock_taken);
    done = state != lock_taken;
    if (done) {
      fence();
      const u32 next = f(state);
      fence();
      atomic_exchange(lock, next);
    } else {
      spin_pause();
    }
  }
}
