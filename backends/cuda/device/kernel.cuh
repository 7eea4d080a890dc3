// The few CUDA builtins that every kernel needs. Each has a twin in emulator/intrinsics.cuh.
#pragma once

#include "common.cuh"

#define ACCEL_DEVICE __device__ __forceinline__
#define ACCEL_UNROLL _Pragma("unroll")
#define ACCEL_NO_UNROLL _Pragma("unroll 1")
// Lets a kernel pass its Parameters on by reference without copying them to each thread's stack.
#define ACCEL_GRID_CONSTANT __grid_constant__

// ACCEL_KERNEL(name, most threads in a block, fewest resident blocks, extras...) { body }. The body sees `a`, the
// Parameters, and `sink`, the FaultSink. Each extra is an i64 or a pointer.
#define ACCEL_KERNEL(name, threads, blocks, ...)                \
  extern "C" __global__ void __launch_bounds__(threads, blocks) \
      ACCEL_ENTRY(name)(ACCEL_PARAMETERS a, const FaultSink sink, ##__VA_ARGS__)

/// Every kernel calls this first. From compute capability 9.0 a kernel is started while the one before is still
/// ending, which hides most of the gap between them. This waits until that one's stores can be seen.
ACCEL_DEVICE void await_turn() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

// Macros, as each function that it has to inline costs NVRTC half a millisecond.
#define copy_bytes memcpy
#define load_word(from) (*(from))

ACCEL_DEVICE int thread_index() { return threadIdx.x; }
ACCEL_DEVICE int block_threads() { return blockDim.x; }
ACCEL_DEVICE i64 block_index() { return blockIdx.x; }
ACCEL_DEVICE int block_index_y() { return blockIdx.y; }
ACCEL_DEVICE int block_index_z() { return blockIdx.z; }
ACCEL_DEVICE i64 grid_blocks() { return gridDim.x; }
ACCEL_DEVICE int grid_blocks_y() { return gridDim.y; }
ACCEL_DEVICE int grid_blocks_z() { return gridDim.z; }

template <class W>
ACCEL_DEVICE void store_global_word(W* to, W word) {
  *to = word;
}
/// Left to itself, the compiler splits a plain store of 16 bytes that were put together from smaller values.
ACCEL_DEVICE void store_global_word(u128* to, u128 word) {
  asm volatile("st.global.v2.u64 [%0], {%1, %2};" : : "l"(to), "l"(word.low), "l"(word.high) : "memory");
}
