// A launch, or a node of a graph, with its own copy of the arguments.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/emulator/address_space.hpp"
#include "cuda/emulator/kernel_object.hpp"

namespace accel::cuda::emulator {

inline constexpr unsigned most_block_threads = 1024;

/// Throws Violation.
class KernelLaunch {
 public:
  /// Checks it against the limits.
  explicit KernelLaunch(const KernelNode& node);

  /// The blocks of memory that its arguments point into.
  [[nodiscard]] std::vector<AddressSpace::Block> named_blocks(const AddressSpace& memory) const;
  /// Runs it, and looks for a write around those blocks.
  void run(const std::vector<AddressSpace::Block>& named) const;

 private:
  const KernelFunction* function_;
  LaunchShape shape_;
  std::vector<std::uint64_t> words_;
};

}  // namespace accel::cuda::emulator
