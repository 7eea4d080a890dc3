// Inputs, timing and checksums for the native peers, by the same method as accel-bench.
#pragma once

#include <cublas_v2.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#define CHECK(call)                                               \
  do {                                                            \
    if (const int status = static_cast<int>(call)) {              \
      std::fprintf(stderr, "%s failed with %d\n", #call, status); \
      std::exit(1);                                               \
    }                                                             \
  } while (false)

using i64 = long long;
using u32 = unsigned;

__host__ __device__ inline u32 hash(i64 i, u32 seed) {
  u32 x = static_cast<u32>(i) * 0x9E3779B1u + seed * 0x7F4A7C15u;
  x = (x ^ (x >> 16)) * 0x85EBCA6Bu;
  x = (x ^ (x >> 13)) * 0xC2B2AE35u;
  return x ^ (x >> 16);
}
__host__ __device__ inline float uniform(i64 i, u32 seed) { return (hash(i, seed) >> 8) * 0x1p-24f; }

template <class F>
__global__ void for_each_kernel(i64 n, F f) {
  const i64 i = blockIdx.x * i64{blockDim.x} + threadIdx.x;
  if (i < n) f(i);
}
template <class F>
void for_each(i64 n, F f, cudaStream_t stream = nullptr) {
  for_each_kernel<<<(n + 255) / 256, 256, 0, stream>>>(n, f);
}

// Frees everything that a workload allocated when it ends.
inline std::vector<void*> allocations;
template <class T>
T* allocate(i64 n) {
  void* p = nullptr;
  CHECK(cudaMalloc(&p, std::max<i64>(n, 1) * sizeof(T)));
  allocations.push_back(p);
  return static_cast<T*>(p);
}
template <class T, class F>
T* generate(i64 n, F f) {
  T* p = allocate<T>(n);
  for_each(n, [=] __device__(i64 i) { p[i] = f(i); });
  return p;
}
float* uniforms(i64 n, u32 seed);
template <class T>
T download(const T* p) {
  T value;
  CHECK(cudaMemcpy(&value, p, sizeof(T), cudaMemcpyDeviceToHost));
  return value;
}

template <class T>
__global__ void add_weighted(const T* values, i64 n, double* sum) {
  double total = 0;
  for (i64 i = blockIdx.x * i64{blockDim.x} + threadIdx.x; i < n; i += gridDim.x * i64{blockDim.x}) {
    total += static_cast<double>(values[i]) * (1 + i % 7);
  }
  atomicAdd(sum, total);
}
template <class T>
double checksum(const T* values, i64 n) {
  double* sum = allocate<double>(1);
  CHECK(cudaMemset(sum, 0, sizeof(double)));
  add_weighted<<<256, 256>>>(values, n, sum);
  return download(sum);
}

template <class F>
double milliseconds(F f, int calls) {
  constexpr int batches = 5;
  std::vector<double> times;
  for (int batch = 0; batch <= batches; ++batch) {
    CHECK(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) f();
    CHECK(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (batch > 0) times.push_back(elapsed.count() / calls);
  }
  CHECK(cudaGetLastError());
  std::sort(times.begin(), times.end());
  return times[batches / 2];
}

inline std::string workload;
template <class F, class T>
void report(const char* peer, F f, const T* out, i64 n, int calls = 10) {
  const double ms = milliseconds(f, calls);
  std::printf("%s,%s,%.5f,%.9e\n", workload.c_str(), peer, ms, checksum(out, n));
  std::fflush(stdout);
}

constexpr i64 N = 1 << 28;
constexpr int SIDE = 16384;
inline cublasHandle_t blas;

using Workloads = std::vector<std::pair<std::string, void (*)()>>;
Workloads library_workloads();
Workloads handwritten_workloads();
Workloads overhead_workloads();
