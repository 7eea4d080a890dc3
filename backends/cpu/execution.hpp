// The other side of kernels/host.hpp: calls the kernels of one run, and keeps its first fault.
#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "cpu/team.hpp"
#include "runtime/device.hpp"

namespace accel::cpu {

class Execution : private Host {
 public:
  /// So many processes divide the last cache.
  Execution(const Team& team, int processes, runtime::Allocator scratch);

  /// Returns when the kernel has finished. Throws OutOfMemory if it found no scratch space.
  void call(const Code& code, const void* parameters, std::uint32_t tag);
  /// As `Run::interrupt`.
  void interrupt();

  [[nodiscard]] const Team& team() const { return team_; }
  [[nodiscard]] const runtime::Allocator& allocator() const { return allocator_; }
  [[nodiscard]] const std::optional<runtime::FaultRecord>& fault() const { return fault_; }

 private:
  using Rank = std::pair<unsigned, long long>;

  static void run_parallel(Host& host, long long count, long long grain, Body body, const void* closure) noexcept;
  static char* allocate_scratch(Host& host, long long bytes) noexcept;
  static bool wants_fault(Host& host, unsigned function, long long order) noexcept;
  static void keep_fault(Host& host, const Fault& fault) noexcept;
  [[nodiscard]] bool precedes_fault(const Rank& rank) const;

  Team team_;
  runtime::Allocator allocator_;
  std::uint32_t tag_ = 0;
  std::vector<runtime::BufferPtr> scratch_;
  std::exception_ptr error_;

  std::mutex fault_mutex_;
  std::optional<runtime::FaultRecord> fault_;
  std::optional<Rank> rank_;  ///< Of a fault in the kernel that is running.
};

}  // namespace accel::cpu
