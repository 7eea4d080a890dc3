// Runs a grid on the calling thread, with a fibre for each of its threads.
#pragma once

#include <array>
#include <cstddef>

#include "cuda/emulator/machine.hpp"

namespace accel::cuda::emulator {

struct GridLaunch {
  const Entry* entry = nullptr;
  std::array<int, 3> blocks{};
  int threads = 0;
  std::size_t dynamic_shared = 0;
  const unsigned char* arguments = nullptr;
};

/// What each kernel's `accel_machine` must point to.
const Machine& machine();

/// One call at a time, in the whole process. Throws Violation.
void run_grid(const GridLaunch& launch);

}  // namespace accel::cuda::emulator
