// The workloads that CUB, cuBLAS and cuSPARSE provide.
#include <cusparse.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <cfloat>
#include <cub/cub.cuh>

#include "harness.cuh"

// Turns a CUB call, which wants scratch memory, into a call with no arguments.
template <class F>
auto with_scratch(F f) {
  size_t bytes = 0;
  CHECK(f(nullptr, bytes));
  void* scratch = allocate<char>(bytes);
  return [=] {
    size_t size = bytes;
    CHECK(f(scratch, size));
  };
}

struct Saxpy {
  __device__ float operator()(float x, float y) const { return 2.5f * x + y; }
};
void saxpy() {
  float *x = uniforms(N, 1), *y = uniforms(N, 2), *out = allocate<float>(N);
  report("cub", [=] { CHECK(cub::DeviceTransform::Transform(cuda::std::make_tuple(x, y), out, N, Saxpy{})); }, out, N);
}

void dotp() {
  float *x = uniforms(N, 1), *y = uniforms(N, 2), *out = allocate<float>(1);
  report("cublas", [=] { CHECK(cublasSdot(blas, N, x, 1, y, 1, out)); }, out, 1);
}

void sum() {
  float *x = uniforms(N, 1), *out = allocate<float>(1);
  report("cub", with_scratch([=](void* s, size_t& b) { return cub::DeviceReduce::Sum(s, b, x, out, int{N}); }), out, 1);
}

struct RowStart {
  int width;
  __host__ __device__ int operator()(int row) const { return row * width; }
};
void sum_rows_of(int width) {
  const int rows = N / width;
  float *x = uniforms(N, 1), *out = allocate<float>(rows);
  auto offsets = thrust::make_transform_iterator(thrust::make_counting_iterator(0), RowStart{width});
  report("cub", with_scratch([=](void* s, size_t& b) {
           return cub::DeviceSegmentedReduce::Sum(s, b, x, out, rows, offsets, offsets + 1);
         }),
         out, rows);
}
void sum_rows() { sum_rows_of(SIDE); }
void sum_short_rows() { sum_rows_of(16); }

void scan() {
  int* x = generate<int>(N, [] __device__(i64 i) { return hash(i, 1) & 3; });
  int* out = allocate<int>(N);
  report("cub", with_scratch([=](void* s, size_t& b) { return cub::DeviceScan::InclusiveSum(s, b, x, out, int{N}); }),
         out, N);
}

struct LoadAffine {
  const float *a, *b;
  __device__ float2 operator()(int i) const { return {a[i], b[i]}; }
};
struct Compose {
  __device__ float2 operator()(float2 f, float2 g) const { return {f.x * g.x, f.y * g.x + g.y}; }
};
struct Offset {
  __device__ float operator()(float2 f) const { return f.y; }
};
void recurrence() {
  const int n = N / 2;
  float* out = allocate<float>(n);
  auto in =
      thrust::make_transform_iterator(thrust::make_counting_iterator(0), LoadAffine{uniforms(n, 1), uniforms(n, 2)});
  auto sink = thrust::make_transform_output_iterator(out, Offset{});
  report("cub",
         with_scratch([=](void* s, size_t& b) { return cub::DeviceScan::InclusiveScan(s, b, in, sink, Compose{}, n); }),
         out, n);
}

// Offsets of `count` segments: most are shorter than 64, one in 4096 is `longest` long.
int* skewed_offsets(int count, int longest) {
  int* offsets =
      generate<int>(count + 1, [=] __device__(i64 s) { return hash(s, 5) % 4096 == 0 ? longest : hash(s, 6) % 64; });
  with_scratch([=](void* s, size_t& b) { return cub::DeviceScan::ExclusiveSum(s, b, offsets, count + 1); })();
  return offsets;
}

void segmented_sum() {
  const int count = 1 << 22;
  int* offsets = skewed_offsets(count, 131072);
  float *x = uniforms(download(offsets + count), 1), *out = allocate<float>(count);
  report("cub", with_scratch([=](void* s, size_t& b) {
           return cub::DeviceSegmentedReduce::Sum(s, b, x, out, count, offsets, offsets + 1);
         }),
         out, count);
}

void smvm() {
  const int rows = 1 << 22;
  int* offsets = skewed_offsets(rows, 16384);
  const int nonzeros = download(offsets + rows);
  int* columns = generate<int>(nonzeros, [=] __device__(i64 i) { return hash(i, 3) % rows; });
  float *values = uniforms(nonzeros, 1), *x = uniforms(rows, 2), *out = uniforms(rows, 4);
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t in, result;
  CHECK(cusparseCreate(&handle));
  CHECK(cusparseCreateCsr(&matrix, rows, rows, nonzeros, offsets, columns, values, CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  CHECK(cusparseCreateDnVec(&in, rows, x, CUDA_R_32F));
  CHECK(cusparseCreateDnVec(&result, rows, out, CUDA_R_32F));
  static const float one = 1, zero = 0;
  const auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
  report("cusparse", with_scratch([=](void* s, size_t& b) {
           return s ? cusparseSpMV(handle, op, &one, matrix, in, &zero, result, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                                   s)
                    : cusparseSpMV_bufferSize(handle, op, &one, matrix, in, &zero, result, CUDA_R_32F,
                                              CUSPARSE_SPMV_ALG_DEFAULT, &b);
         }),
         out, rows);
}

struct BelowHalf {
  __device__ bool operator()(float x) const { return x < 0.5f; }
};
void filter() {
  float *x = uniforms(N, 1), *out = allocate<float>(N);
  int* kept = allocate<int>(1);
  auto select =
      with_scratch([=](void* s, size_t& b) { return cub::DeviceSelect::If(s, b, x, out, kept, int{N}, BelowHalf{}); });
  select();
  report("cub", select, out, download(kept));
}

void histogram_256() {
  int* keys = generate<int>(N, [] __device__(i64 i) { return hash(i, 1) % 256; });
  int* out = allocate<int>(256);
  report("cub", with_scratch([=](void* s, size_t& b) {
           return cub::DeviceHistogram::HistogramEven(s, b, keys, out, 257, 0, 256, int{N});
         }),
         out, 256);
}

void sort() {
  const int n = N / 2;
  u32 *keys = generate<u32>(n, [] __device__(i64 i) { return hash(i, 1); }), *out = allocate<u32>(n);
  report("cub", with_scratch([=](void* s, size_t& b) { return cub::DeviceRadixSort::SortKeys(s, b, keys, out, n); }),
         out, n);
}

void transpose() {
  float *x = uniforms(N, 1), *out = allocate<float>(N);
  float* scalars = generate<float>(2, [] __device__(i64 i) { return float(i); });
  report(
      "cublas",
      [=] {
        CHECK(cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, SIDE, SIDE, scalars + 1, x, SIDE, scalars, out, SIDE, out,
                          SIDE));
      },
      out, N);
}

struct Stats {
  float low, high, sum, squares;
};
struct ToStats {
  __device__ Stats operator()(float x) const { return {x, x, x, x * x}; }
};
struct MergeStats {
  __device__ Stats operator()(Stats a, Stats b) const {
    return {fminf(a.low, b.low), fmaxf(a.high, b.high), a.sum + b.sum, a.squares + b.squares};
  }
};
void stats() {
  float* x = uniforms(N, 1);
  Stats* out = allocate<Stats>(1);
  report("cub", with_scratch([=](void* s, size_t& b) {
           return cub::DeviceReduce::TransformReduce(s, b, x, out, int{N}, MergeStats{}, ToStats{},
                                                     Stats{FLT_MAX, -FLT_MAX, 0, 0});
         }),
         &out->low, 4);
}

Workloads library_workloads() {
  return {{"saxpy", saxpy},
          {"dotp", dotp},
          {"sum", sum},
          {"sum_rows", sum_rows},
          {"sum_short_rows", sum_short_rows},
          {"scan", scan},
          {"recurrence", recurrence},
          {"segmented_sum", segmented_sum},
          {"smvm", smvm},
          {"filter", filter},
          {"histogram_256", histogram_256},
          {"sort", sort},
          {"transpose", transpose},
          {"stats", stats}};
}
