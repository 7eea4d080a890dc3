// The workloads that no library provides, in plain CUDA.
#include "harness.cuh"

void copy() {
  float *x = uniforms(N, 1), *out = allocate<float>(N);
  report("memcpy", [=] { cudaMemcpyAsync(out, x, N * 4, cudaMemcpyDeviceToDevice); }, out, N);
}

void histogram_1m() {
  const int bins = 1 << 20;
  int* keys = generate<int>(N, [] __device__(i64 i) { return hash(i, 1) % bins; });
  int* out = allocate<int>(bins);
  auto count = [=] __device__(i64 i) { atomicAdd(out + keys[i], 1); };
  report(
      "cuda",
      [=] {
        cudaMemsetAsync(out, 0, bins * 4);
        for_each(N, count);
      },
      out, bins);
}

void gather() {
  const i64 n = N / 2;
  float *x = uniforms(n, 1), *out = allocate<float>(n);
  int* index = generate<int>(n, [=] __device__(i64 i) { return hash(i, 2) % n; });
  auto read = [=] __device__(i64 i) { out[i] = x[index[i]]; };
  report("cuda", [=] { for_each(n, read); }, out, n);
}

__device__ float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419f * fabsf(d));
  const float poly =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.3989422804f * expf(-0.5f * d * d) * poly;
  return d > 0 ? 1 - tail : tail;
}
void black_scholes() {
  const i64 n = N / 4;
  float* price = generate<float>(n, [] __device__(i64 i) { return 5 + 25 * uniform(i, 1); });
  float* strike = generate<float>(n, [] __device__(i64 i) { return 1 + 99 * uniform(i, 2); });
  float* years = generate<float>(n, [] __device__(i64 i) { return 0.25f + 9.75f * uniform(i, 3); });
  float *call = allocate<float>(n), *put = allocate<float>(n);
  auto option = [=] __device__(i64 i) {
    const float r = 0.02f, v = 0.3f, s = price[i], x = strike[i], t = years[i], spread = v * sqrtf(t);
    const float d1 = (logf(s / x) + (r + 0.5f * v * v) * t) / spread;
    const float c1 = normal_cdf(d1), c2 = normal_cdf(d1 - spread), discounted = x * expf(-r * t);
    call[i] = s * c1 - discounted * c2;
    put[i] = discounted * (1 - c2) - s * (1 - c1);
  };
  report("cuda", [=] { for_each(n, option); }, call, n);
}

__global__ void heat_step(const float* __restrict__ in, float* __restrict__ out, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  auto at = [=](int row, int column) { return in[min(max(row, 0), side - 1) * side + min(max(column, 0), side - 1)]; };
  out[y * side + x] = 0.2f * (at(y, x) + at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1));
}
void heat(int side, int steps) {
  const i64 n = i64{side} * side;
  float *start = uniforms(n, 1), *grids[] = {allocate<float>(n), allocate<float>(n)};
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < steps; ++step) {
    heat_step<<<dim3(side / 128, side / 4), dim3(128, 4), 0, stream>>>(step ? grids[(step - 1) % 2] : start,
                                                                       grids[step % 2], side);
  }
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&replay, graph));
  report("cuda", [=] { CHECK(cudaGraphLaunch(replay, stream)); }, grids[(steps - 1) % 2], n);
}
void stencil_2d() { heat(SIDE, 1); }
void heat_small() { heat(256, 1000); }
void heat_large() { heat(8192, 64); }

void mandelbrot() {
  const int side = 4096;
  int* out = allocate<int>(side * side);
  auto escape = [=] __device__(i64 i) {
    const float cx = -2.25f + (i % side) * (3.0f / side), cy = -1.5f + (i / side) * (3.0f / side);
    float x = 0, y = 0;
    int count = 0;
    for (; count < 1000 && x * x + y * y <= 4; ++count) {
      const float next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    out[i] = count;
  };
  report("cuda", [=] { for_each(side * side, escape); }, out, side * side);
}

__global__ void attract(const float4* bodies, float* pull, int n) {
  __shared__ float4 tile[256];
  const int i = blockIdx.x * 256 + threadIdx.x;
  const float4 self = bodies[i];
  float3 total{0, 0, 0};
  for (int base = 0; base < n; base += 256) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (const float4 other : tile) {
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f), scale = other.w * inverse * inverse * inverse;
      total = {total.x + dx * scale, total.y + dy * scale, total.z + dz * scale};
    }
    __syncthreads();
  }
  pull[i] = sqrtf(total.x * total.x + total.y * total.y + total.z * total.z);
}
void nbody() {
  const int n = 1 << 17;
  float4* bodies = generate<float4>(
      n, [] __device__(i64 i) { return float4{uniform(i, 1), uniform(i, 2), uniform(i, 3), uniform(i, 4)}; });
  float* pull = allocate<float>(n);
  report("cuda", [=] { attract<<<n / 256, 256>>>(bodies, pull, n); }, pull, n);
}

Workloads handwritten_workloads() {
  return {{"copy", copy},
          {"histogram_1m", histogram_1m},
          {"gather", gather},
          {"black_scholes", black_scholes},
          {"stencil_2d", stencil_2d},
          {"heat_small", heat_small},
          {"heat_large", heat_large},
          {"mandelbrot", mandelbrot},
          {"nbody", nbody}};
}
