// The process's own handlers are put back after each kernel.
#include "cuda/emulator/crash_trap.hpp"

namespace accel::cuda::emulator {
namespace {

struct TrappedSignal {
  int number;
  struct sigaction before;
};

std::array<TrappedSignal, 4> trapped_signals{{{SIGSEGV, {}}, {SIGBUS, {}}, {SIGFPE, {}}, {SIGILL, {}}}};
std::array<std::byte, std::size_t{128} << 10> trap_stack;
thread_local void (*escape_from_kernel)(int) = nullptr;

void restore_handlers() {
  for (const TrappedSignal& signal : trapped_signals) ::sigaction(signal.number, &signal.before, nullptr);
}

void on_crash(int signal) {
  if (escape_from_kernel != nullptr) escape_from_kernel(signal);
  // Returning repeats the instruction, and so the signal.
  restore_handlers();
}

}  // namespace

CrashTrap::CrashTrap(void (*escape)(int signal)) {
  escape_from_kernel = escape;
  const stack_t stack{trap_stack.data(), 0, trap_stack.size()};
  ::sigaltstack(&stack, &stack_before_);
  struct sigaction action{};
  action.sa_handler = on_crash;
  // The handler does not return, so it must not leave its signal blocked.
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (TrappedSignal& signal : trapped_signals) ::sigaction(signal.number, &action, &signal.before);
}

CrashTrap::~CrashTrap() {
  restore_handlers();
  ::sigaltstack(&stack_before_, nullptr);
  escape_from_kernel = nullptr;
}

}  // namespace accel::cuda::emulator
