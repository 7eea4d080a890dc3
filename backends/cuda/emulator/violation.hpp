// A broken rule, thrown inside the emulator and handed to the host code as a status and its text.
#pragma once

#include <stdexcept>
#include <string>

#include "cuda/driver.hpp"

namespace accel::cuda::emulator {

class Violation : public std::runtime_error {
 public:
  Violation(Status status, const std::string& what) : std::runtime_error(what), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

inline void require(bool condition, const char* otherwise) {
  if (!condition) throw Violation(Status::invalid_value, otherwise);
}

}  // namespace accel::cuda::emulator
