// Lets a test of the CPU backend report itself skipped.
#pragma once

#include <accel/backend.hpp>
#include <accel/error.hpp>

#include "support/catch.hpp"

namespace nofib {

inline bool has_cpu() {
  try {
    accel::Backend::cpu();
    return true;
  } catch (const accel::BackendError& error) {
    WARN("Skipped: " << error.what());
    return false;
  }
}

}  // namespace nofib
