// A CUDA runtime program that lends accel its own memory and stream.
#include <accel/accel.hpp>

#include <cuda_runtime_api.h>

#include <atomic>
#include <iostream>
#include <numeric>
#include <source_location>
#include <thread>

namespace {

using namespace accel;

constexpr Int rows = 300, columns = 1001, count = rows * columns;

void expect(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::cerr << "FAILED at line " << where.line() << '\n';
  std::_Exit(1);
}

void expect(cudaError_t status, std::source_location where = std::source_location::current()) {
  expect(status == cudaSuccess, where);
}

template <class E, class Action>
bool throws(const Action& action, std::string_view mention) {
  try {
    action();
  } catch (const E& error) {
    return std::string_view(error.what()).find(mention) != std::string_view::npos;
  }
  return false;
}

float* allocated(cudaError_t (*allocate)(void**, std::size_t), Int floats) {
  void* memory = nullptr;
  expect(allocate(&memory, static_cast<std::size_t>(floats) * sizeof(float)));
  return static_cast<float*>(memory);
}

/// Holds a stream up until it is opened. A wait for that stream would never end, so it gives way after a while.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) { expect(cudaLaunchHostFunc(stream, hold, this)); }

  /// Whether it was still shut.
  bool open() { return !is_open_.exchange(true); }

 private:
  static void hold(void* self) {
    auto& is_open = static_cast<Gate*>(self)->is_open_;
    for (int k = 0; k < 5000 && !is_open; ++k) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    is_open = true;
  }

  std::atomic<bool> is_open_{false};
};

/// A copy in, two calls and a copy out, over a pitched input and an output that is off its alignment.
void queue_without_copy_or_wait(const Backend& gpu, cudaStream_t stream) {
  void* pitched = nullptr;
  std::size_t pitch = 0;
  expect(cudaMallocPitch(&pitched, &pitch, columns * sizeof(float), rows));
  float* output = allocated(cudaMalloc, count + 1) + 1;
  float* host = allocated(cudaMallocHost, count);

  const auto doubled = compile(gpu, [](auto a) { return a * 2; });
  const auto input = borrow(gpu, static_cast<float*>(pitched), Shape{rows, columns}, {pitch / sizeof(float), 1});
  const Stats before = gpu.stats();
  // The first round compiles, and the driver may wait while it loads a kernel.
  for (const float first : {0.0F, 5.0F}) {
    std::iota(host, host + count, first);
    std::optional<Gate> gate;
    if (first != 0) gate.emplace(stream);
    constexpr std::size_t row_bytes = columns * sizeof(float);
    expect(cudaMemcpy2DAsync(pitched, pitch, host, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice, stream));
    const auto once = doubled.enqueue_into(out(output, Shape{rows, columns}), input);
    const auto twice = doubled.enqueue_into(out(output, Shape{rows, columns}), once);
    expect(cudaMemcpyAsync(host, output, count * sizeof(float), cudaMemcpyDeviceToHost, stream));
    if (gate) expect(!twice.ready() && gate->open());
    expect(cudaStreamSynchronize(stream));
    for (Int k = 0; k < count; ++k) expect(host[k] == 4 * (first + static_cast<float>(k)));
  }
  const Stats after = gpu.stats();
  expect(after.bytes_uploaded == before.bytes_uploaded && after.bytes_downloaded == before.bytes_downloaded);
  expect(after.kernels_launched == before.kernels_launched + 4 && after.peak_bytes == 0);
}

void outlive_the_stream() {
  cudaStream_t stream = nullptr;
  expect(cudaStreamCreate(&stream));
  const auto result = enqueue(Backend::cuda().on_stream(stream), iota(count) * 3);
  Int last = 0;
  expect(cudaMemcpyAsync(&last, result.device_data() + count - 1, sizeof last, cudaMemcpyDeviceToHost, stream));
  expect(cudaStreamSynchronize(stream));
  expect(cudaStreamDestroy(stream));
  expect(last == 3 * (count - 1) && run(Backend::cuda(), result + 1).at(2) == 7);
}

void refuse_a_capture(cudaStream_t stream) {
  expect(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  expect(throws<BackendError>([&] { enqueue(Backend::cuda().on_stream(stream), iota(count) * 3); }, "captured"));
  cudaGraph_t graph = nullptr;
  expect(cudaStreamEndCapture(stream, &graph));
}

/// With all but a little of the GPU taken, idle arrays move to the host and come back whole.
void share_a_full_gpu() {
  static constexpr Int length = 16 << 20;
  const auto shifted = compile(Backend::cuda(), [](auto k) { return iota(length) + k; });
  shifted(Int{0});
  std::size_t free = 0;
  std::size_t total = 0;
  expect(cudaMemGetInfo(&free, &total));
  void* ballast = nullptr;
  expect(cudaMalloc(&ballast, free - (4 * length * sizeof(Int))));
  std::vector<Vector<Int>> arrays;
  for (Int k = 0; k < 10; ++k) arrays.push_back(shifted(k));
  for (Int k = 0; k < 10; ++k) expect(run(Backend::cuda(), maximum(arrays[k])).value() == length - 1 + k);
  expect(throws<OutOfMemory>([] { run(Backend::cuda(), iota(64 * length)); }, "free of"));
  expect(cudaFree(ballast));
  expect(run(Backend::cuda(), minimum(arrays[3])).value() == 3);
}

/// Last, as it ruins the context.
void report_a_sticky_error() {
  const auto unchecked = Backend::cuda().with({.bounds_checks = false});
  const auto wild = [&] { run(unchecked, gather(Vector<int>{1}, Vector<Int>{Int{1} << 40})); };
  expect(throws<BackendError>(wild, "sticky") && throws<BackendError>(wild, "accel_map"));
}

}  // namespace

int main() {
  try {
    Backend::cuda();
  } catch (const BackendError& error) {
    std::cout << "Skipped: " << error.what() << '\n';
    return 77;
  }
  cudaStream_t stream = nullptr;
  expect(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (cudaStream_t each : {stream, cudaStreamPerThread, cudaStream_t{}}) {
    queue_without_copy_or_wait(Backend::cuda().on_stream(each), each);
  }
  queue_without_copy_or_wait(Backend::cuda(), nullptr);
  outlive_the_stream();
  refuse_a_capture(stream);
  share_a_full_gpu();
  report_a_sticky_error();
  std::cout << "All passed\n";
}
