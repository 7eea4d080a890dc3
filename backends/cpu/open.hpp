// How the rest of accel reaches the CPU backend.
#pragma once

#include <memory>

#include "runtime/device.hpp"

namespace accel::cpu {

/// Loads the plugin. 0 threads is all cores. Throws BackendError, saying what to install, where it cannot work.
std::shared_ptr<runtime::Device> open(int threads);

}  // namespace accel::cpu
