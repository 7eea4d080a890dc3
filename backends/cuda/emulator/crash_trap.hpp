// Catches the signals of a crashing kernel, for as long as one runs.
#pragma once

#include <array>
#include <csignal>
#include <cstddef>

namespace accel::cuda::emulator {

/// One at a time. A crash on any other thread goes to the handler that was there before.
class CrashTrap {
 public:
  /// `escape` is called on a stack of its own, and must not return.
  explicit CrashTrap(void (*escape)(int signal));
  CrashTrap(const CrashTrap&) = delete;
  CrashTrap& operator=(const CrashTrap&) = delete;
  ~CrashTrap();

 private:
  stack_t stack_before_{};
};

}  // namespace accel::cuda::emulator
