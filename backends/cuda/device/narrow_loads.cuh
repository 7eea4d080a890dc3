// Loads of consecutive elements of one or two bytes, from any address that such an element may have.
#pragma once

#include "kernel.cuh"

template <int count>
struct WordRun {
  u32 words[count];
};

/// The aligned words within the run take one load each. The four bytes that are left at its two ends come by elements,
/// so that nothing outside it is read.
template <int bytes, class T>
ACCEL_DEVICE WordRun<bytes / 4> load_narrow(const T* from) {
  constexpr int count = bytes / 4, size = sizeof(T);
  const u8* const start = reinterpret_cast<const u8*>(from);
  const u32 head = -u32(reinterpret_cast<u64>(from)) % 4;
  u32 ends = 0;
  ACCEL_UNROLL for (u32 k = 0; k < 4; k += size) {
    const u8* const element = start + (k < head ? k : k + bytes - 4);
    ends |= u32(size == 1 ? *element : load_word(reinterpret_cast<const u16*>(element))) << 8 * k;
  }
  // The aligned words that the run touches; only its own bytes in them count.
  u32 around[count + 1];
  around[0] = u32(u64(ends) << (32 - 8 * head));
  around[count] = ends >> 8 * head;
  ACCEL_UNROLL for (int k = 1; k < count; ++k) around[k] =
      load_word(reinterpret_cast<const u32*>(start + head) + k - 1);
  WordRun<count> run;
  ACCEL_UNROLL for (int k = 0; k < count; ++k) run.words[k] =
      u32((u64(around[k + 1]) << 32 | around[k]) << 8 * head >> 32);
  return run;
}
