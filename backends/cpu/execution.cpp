// No exception may pass through a kernel's frames, so each is held until the kernel has returned.
#include "cpu/execution.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace accel::cpu {
namespace {

/// The inputs need some of the last cache too, and a very large one is shared with cores that are not ours.
long long cache_bytes_for_results() {
  static const long long bytes = std::clamp<long long>(::sysconf(_SC_LEVEL3_CACHE_SIZE) / 4 * 3, 8 << 20, 48 << 20);
  return bytes;
}

}  // namespace

Execution::Execution(const Team& team, int processes, runtime::Allocator scratch)
    : Host{run_parallel,
           allocate_scratch,
           wants_fault,
           keep_fault,
           cache_bytes_for_results() / processes,
           team.size(),
           0},
      team_(team),
      allocator_(std::move(scratch)) {}

void Execution::call(const Code& code, const void* parameters, std::uint32_t tag) {
  tag_ = tag;
  code.entry()(parameters, *this);
  rank_.reset();
  scratch_.clear();
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Execution::interrupt() { std::atomic_ref(failed).store(1, std::memory_order_relaxed); }

void Execution::run_parallel(Host& host, long long count, long long grain, Body body, const void* closure) noexcept {
  auto& self = static_cast<Execution&>(host);
  try {
    // A phase that follows a failed one would work on memory that was never written.
    if (!self.error_) self.team_.parallel(count, grain, body, closure);
  } catch (...) {
    self.error_ = std::current_exception();
  }
}

char* Execution::allocate_scratch(Host& host, long long bytes) noexcept {
  auto& self = static_cast<Execution&>(host);
  try {
    self.scratch_.push_back(self.allocator_(static_cast<std::size_t>(std::max(bytes, 1LL))));
    return static_cast<char*>(self.scratch_.back()->address());
  } catch (...) {
    self.error_ = std::current_exception();
    return nullptr;
  }
}

bool Execution::precedes_fault(const Rank& rank) const { return !fault_ || (rank_ && rank < *rank_); }

bool Execution::wants_fault(Host& host, unsigned function, long long order) noexcept {
  auto& self = static_cast<Execution&>(host);
  const std::lock_guard lock(self.fault_mutex_);
  return self.precedes_fault({function, order});
}

void Execution::keep_fault(Host& host, const Fault& fault) noexcept {
  auto& self = static_cast<Execution&>(host);
  const std::lock_guard lock(self.fault_mutex_);
  if (!self.precedes_fault({fault.function, fault.order})) return;
  self.rank_ = {fault.function, fault.order};
  self.fault_ = {self.tag_, fault.site};
  std::copy_n(fault.values, fault.count, self.fault_->values.begin());
  self.interrupt();
}

}  // namespace accel::cpu
