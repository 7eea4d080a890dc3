// How many blocks of a kernel one multiprocessor runs at once.
#pragma once

#include <cstddef>
#include <optional>

namespace accel::cuda {

/// What a multiprocessor has to share out, as the driver reports it.
struct Multiprocessor {
  int compute_capability = 0;  ///< 90 for 9.0.
  int max_blocks = 0;
  int max_threads = 0, max_threads_per_block = 0;
  int registers = 0, registers_per_block = 0;
  std::size_t shared = 0;
  std::size_t shared_per_block = 0;  ///< After opting in.
  std::size_t shared_reserved = 0;   ///< What the system takes for each block.
};

struct BlockNeeds {
  int threads = 0;
  int registers_per_thread = 0;
  std::size_t shared = 0;  ///< Static and dynamic.
};

/// 0 if the block does not fit, and nothing for an architecture whose rules are not known here.
std::optional<int> occupancy(const Multiprocessor& multiprocessor, const BlockNeeds& block);

}  // namespace accel::cuda
