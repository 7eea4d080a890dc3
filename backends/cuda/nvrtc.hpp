// NVIDIA's run-time compiler.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "cuda/compiler.hpp"

namespace accel::cuda {

/// Versions are as the driver gives them, 12040 for 12.4; compute capabilities are 90 for 9.0.
struct Toolchain {
  int driver_version = 0;
  int nvrtc_version = 0;
  std::span<const int> architectures;  ///< Those that NVRTC supports.
};

/// "sm_90" for machine code, or for a GPU newer than NVRTC, "compute_90" for PTX that the driver finishes.
/// Throws BackendError, naming the versions and the cure, if they cannot work together.
std::string choose_target(const Toolchain& toolchain, int compute_capability);

/// Code that is only checked, and never run, is not optimised and stops at PTX, which takes less than half the time.
enum class Purpose : bool { running, checking };

/// Needs no GPU. Throws BackendError.
std::unique_ptr<Compiler> make_nvrtc(int driver_version, int compute_capability, Purpose purpose = Purpose::running);

}  // namespace accel::cuda
