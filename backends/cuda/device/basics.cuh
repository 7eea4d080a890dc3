// The intrinsics extended to any type, and the way that a kernel reports a fault.
#pragma once

#include "intrinsics.cuh"

ACCEL_DEVICE int lane_index() { return int(u32(thread_index()) % warp_size); }
ACCEL_DEVICE int warp_index() { return int(u32(thread_index()) / warp_size); }

// clang-format off
template <int bytes> struct WordOfSize;
template <> struct WordOfSize<1> { using type = u8; };
template <> struct WordOfSize<2> { using type = u16; };
template <> struct WordOfSize<4> { using type = u32; };
template <> struct WordOfSize<8> { using type = u64; };
template <> struct WordOfSize<16> { using type = u128; };
// clang-format on

/// The unsigned word as long as T, which has 1, 2, 4, 8 or 16 bytes.
template <class T>
using WordOf = typename WordOfSize<sizeof(T)>::type;

template <class To, class From>
ACCEL_DEVICE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  copy_bytes(&to, &from, sizeof(To));
  return to;
}

// load...(const T*) and store...(T*, T) move any T of 1, 2, 4, 8 or 16 bytes in one access, aligned to that size:
//   _aligned            ordinary, on global or shared memory
//   _read_only          global memory that nothing writes during the kernel
//   _streaming          global memory that is touched once
//   _volatile           seen by other blocks without a fence, but ordering nothing else
//   _acquire, _release  also order the accesses after and before them; whole only up to 8 bytes
#define ACCEL_TYPED_LOAD(name, word_load)                                     \
  template <class T>                                                          \
  ACCEL_DEVICE T name(const T* from) {                                        \
    return same_bits<T>(word_load(reinterpret_cast<const WordOf<T>*>(from))); \
  }
#define ACCEL_TYPED_STORE(name, word_store)                                    \
  template <class T>                                                           \
  ACCEL_DEVICE void name(T* to, const T& value) {                              \
    word_store(reinterpret_cast<WordOf<T>*>(to), same_bits<WordOf<T>>(value)); \
  }
ACCEL_TYPED_LOAD(load_aligned, load_word)
ACCEL_TYPED_LOAD(load_read_only, load_word_read_only)
ACCEL_TYPED_LOAD(load_streaming, load_word_streaming)
ACCEL_TYPED_LOAD(load_volatile, load_word_volatile)
ACCEL_TYPED_LOAD(load_acquire, load_word_acquire)
ACCEL_TYPED_STORE(store_aligned, store_word)
ACCEL_TYPED_STORE(store_streaming, store_word_streaming)
ACCEL_TYPED_STORE(store_volatile, store_word_volatile)
ACCEL_TYPED_STORE(store_release, store_word_release)

// shuffle(value, lane), and shuffle_up, shuffle_down and shuffle_xor(value, by), of a value of any size.
#define ACCEL_TYPED_SHUFFLE(name, word_shuffle)                                                \
  template <class T>                                                                           \
  ACCEL_DEVICE T name(T value, int by, u32 lanes = all_lanes) {                                \
    constexpr int count = (sizeof(T) + 3) / 4;                                                 \
    u32 words[count] = {};                                                                     \
    copy_bytes(words, &value, sizeof(T));                                                      \
    ACCEL_UNROLL for (int k = 0; k < count; ++k) words[k] = word_shuffle(words[k], by, lanes); \
    copy_bytes(&value, words, sizeof(T));                                                      \
    return value;                                                                              \
  }
ACCEL_TYPED_SHUFFLE(shuffle, shuffle_word)
ACCEL_TYPED_SHUFFLE(shuffle_up, shuffle_word_up)
ACCEL_TYPED_SHUFFLE(shuffle_down, shuffle_word_down)
ACCEL_TYPED_SHUFFLE(shuffle_xor, shuffle_word_xor)

/// Whether any kernel of this run has published a fault.
ACCEL_DEVICE bool run_has_failed(const FaultSink& sink) { return load_word_volatile(sink.failed_run) == sink.run; }

/// Records a fault, unless the run already has one. Any threads may call it.
template <int count>
ACCEL_DEVICE void publish_fault(const FaultSink& sink, u32 site, const i64 (&values)[count]) {
  static_assert(sizeof(values) <= sizeof(FaultReport::values));
  if (run_has_failed(sink) || atomic_exchange(sink.failed_run, sink.run) == sink.run) return;
  sink.report->launch = u32(sink.launch);
  sink.report->site = site;
  ACCEL_UNROLL for (int k = 0; k < count; ++k) sink.report->values[k] = values[k];
  fence_system();
  store_word_volatile(&sink.report->run, sink.run);
}
