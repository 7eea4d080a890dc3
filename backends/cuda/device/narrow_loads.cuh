// Loads of consecutive elements by whole words, from any address that such an element may have.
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

/// The run that begins `offset` bytes into `low`, and goes on into `high`.
template <int count>
ACCEL_DEVICE WordRun<count> run_from(const WordRun<count>& low, const WordRun<count>& high, u32 offset) {
  u32 words[2 * count];
  ACCEL_UNROLL for (int k = 0; k < 2 * count; ++k) words[k] = k < count ? low.words[k] : high.words[k - count];
  ACCEL_UNROLL for (int by = count / 2; by > 0; by /= 2) {
    ACCEL_UNROLL for (int k = 0; k < count + by; ++k) words[k] = (offset & 4 * by) != 0 ? words[k + by] : words[k];
  }
  WordRun<count> run;
  ACCEL_UNROLL for (int k = 0; k < count; ++k) run.words[k] =
      u32((u64(words[k + 1]) << 32 | words[k]) >> offset % 4 * 8);
  return run;
}

/// Two aligned loads, each as long as a Word. As many bytes must be there to read before the run, and after it.
template <class Word>
ACCEL_DEVICE WordRun<sizeof(Word) / 4> load_straddling(const void* from) {
  const u32 offset = u32(reinterpret_cast<u64>(from)) % sizeof(Word);
  const Word* const start = reinterpret_cast<const Word*>(static_cast<const u8*>(from) - offset);
  const Word words[] = {load_word(start), load_word(start + 1)};
  WordRun<sizeof(Word) / 4> runs[2];
  copy_bytes(runs, words, sizeof(runs));
  return run_from(runs[0], runs[1], offset);
}
