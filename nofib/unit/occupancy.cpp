// Our occupancy calculator against hand calculation, the toolkit's calculator and the driver.
#include "cuda/occupancy.hpp"

#include "unit/handwritten.hpp"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

using namespace accel::cuda;

namespace {

Multiprocessor multiprocessor_of(int capability, int blocks, int threads, std::size_t kilobytes) {
  const std::size_t reserved = capability < 80 ? 0 : 1024;
  return {capability, blocks, threads, 1024, 65536, 65536, kilobytes * 1024, kilobytes * 1024 - reserved, reserved};
}

}  // namespace

TEST_CASE("occupancy is set by the scarcest resource") {
  const Multiprocessor hopper = multiprocessor_of(90, 32, 2048, 228);
  CHECK(occupancy(hopper, {32, 16, 0}) == 32);
  CHECK(occupancy(hopper, {256, 32, 0}) == 8);
  CHECK(occupancy(hopper, {256, 33, 0}) == 6);
  CHECK(occupancy(hopper, {256, 32, 57 * 1024}) == 3);
  CHECK(occupancy(hopper, {1024, 65, 0}) == 0);
  CHECK(occupancy(hopper, {1025, 16, 0}) == 0);
  CHECK(occupancy(hopper, {32, 16, 228 * 1024}) == 0);
  CHECK_FALSE(occupancy(multiprocessor_of(130, 32, 2048, 228), {256, 32, 0}));
}

TEST_CASE("occupancy agrees with cuda_occupancy.h") {
#if __has_include(<cuda_occupancy.h>)
  const Multiprocessor ours = GENERATE(multiprocessor_of(70, 32, 2048, 96), multiprocessor_of(75, 16, 1024, 64),
                                       multiprocessor_of(80, 32, 2048, 164), multiprocessor_of(86, 16, 1536, 100),
                                       multiprocessor_of(87, 16, 1536, 164), multiprocessor_of(89, 24, 1536, 100),
                                       multiprocessor_of(90, 32, 2048, 228), multiprocessor_of(100, 32, 2048, 228),
                                       multiprocessor_of(103, 32, 2048, 228), multiprocessor_of(110, 24, 1536, 228),
                                       multiprocessor_of(120, 24, 1536, 100), multiprocessor_of(121, 24, 1536, 100));
  CAPTURE(ours.compute_capability);
  cudaOccDeviceProp device;
  device.computeMajor = ours.compute_capability / 10;
  device.computeMinor = ours.compute_capability % 10;
  device.maxThreadsPerBlock = ours.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = ours.max_threads;
  device.regsPerBlock = ours.registers_per_block;
  device.regsPerMultiprocessor = ours.registers;
  device.warpSize = 32;
  device.sharedMemPerBlock = 48 * 1024;
  device.sharedMemPerMultiprocessor = ours.shared;
  device.numSms = 1;
  device.sharedMemPerBlockOptin = ours.shared_per_block;
  device.reservedSharedMemPerBlock = ours.shared_reserved;
  const cudaOccDeviceState state;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = ours.shared_per_block;
  function.numBlockBarriers = 1;

  for (int threads = 1; threads <= 1024; threads += 31) {
    for (function.numRegs = 0; function.numRegs <= 255; function.numRegs += 5) {
      for (std::size_t shared = 0; shared < ours.shared + 8192; shared = shared * 3 / 2 + 127) {
        cudaOccResult theirs{};
        const auto status =
            cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &device, &function, &state, threads, shared);
        if (status == CUDA_OCC_ERROR_UNKNOWN_DEVICE) {
          WARN("Skipped: the toolkit is older than this compute capability");
          return;
        }
        const int expected = status == CUDA_OCC_SUCCESS ? theirs.activeBlocksPerMultiprocessor : 0;
        if (occupancy(ours, {threads, function.numRegs, shared}) == expected) continue;
        FAIL(threads << " threads, " << function.numRegs << " registers, " << shared << " bytes: not " << expected);
      }
    }
  }
  SUCCEED();
#else
  WARN("Skipped: cuda_occupancy.h is not installed");
#endif
}

TEST_CASE("occupancy agrees with the driver") {
  const auto gpu = nofib::real_gpu();
  if (!gpu) return;
  const Context& context = gpu->context();
  const Driver& driver = context.driver();
  const Multiprocessor& multiprocessor = context.properties().multiprocessor;
  for (const int live : {1, 30, 70, 150}) {
    const auto module = gpu->modules().load("constexpr int n = " + std::to_string(live) + R"(;
      extern "C" __global__ void probe(int* p) {
        int kept[n];
        ACCEL_UNROLL for (int k = 0; k < n; ++k) kept[k] = load_volatile(p + k);
        sync_block();
        ACCEL_UNROLL for (int k = 0; k < n; ++k) store_volatile(p + k, kept[k]);
      })",
                                            false);
    const Context::Scope scope(context);
    DriverFunction* function = nullptr;
    int registers = 0;
    REQUIRE(driver.module_function(&function, module->handle.get(), "probe") == Status::success);
    REQUIRE(driver.function_attribute(&registers, FunctionAttribute::num_regs, function) == Status::success);
    REQUIRE(driver.function_set_attribute(function, FunctionAttribute::max_dynamic_shared_size_bytes,
                                          static_cast<int>(multiprocessor.shared_per_block)) == Status::success);
    for (int threads = 32; threads <= 1024; threads += 32) {
      for (std::size_t shared = 0; shared <= multiprocessor.shared_per_block; shared = shared * 2 + 1000) {
        CAPTURE(threads, registers, shared);
        int expected = 0;
        REQUIRE(driver.occupancy(&expected, function, threads, shared) == Status::success);
        REQUIRE(occupancy(multiprocessor, {threads, registers, shared}) == expected);
      }
    }
  }
}
