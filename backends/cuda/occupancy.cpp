// Each resource is handed out in whole units; the scarcest decides. Our kernels use one barrier and the default
// split between shared memory and L1, and neither of those then limits anything.
#include "cuda/occupancy.hpp"

#include <algorithm>

namespace accel::cuda {
namespace {

constexpr int lanes_per_warp = 32;
constexpr int register_unit = 256;
constexpr int register_banks = 4;  // One for each warp scheduler; a warp's registers lie in one bank.
constexpr int most_registers_per_thread = 256;

template <class T>
T in_units(T amount, T unit) {
  return (amount + unit - 1) / unit * unit;
}

int blocks_by_registers(const Multiprocessor& multiprocessor, int warps, int per_thread) {
  if (per_thread == 0) return multiprocessor.max_blocks;
  const int per_warp = in_units(per_thread * lanes_per_warp, register_unit);
  if (per_thread > most_registers_per_thread) return 0;
  if (per_warp * in_units(warps, register_banks) > multiprocessor.registers_per_block) return 0;
  return multiprocessor.registers / register_banks / per_warp * register_banks / warps;
}

int blocks_by_shared(const Multiprocessor& multiprocessor, std::size_t bytes) {
  if (bytes > multiprocessor.shared_per_block) return 0;
  const std::size_t unit = multiprocessor.compute_capability < 80 ? 256 : 128;
  const std::size_t taken = in_units(bytes + multiprocessor.shared_reserved, unit);
  return taken == 0 ? multiprocessor.max_blocks : static_cast<int>(multiprocessor.shared / taken);
}

}  // namespace

std::optional<int> occupancy(const Multiprocessor& multiprocessor, const BlockNeeds& block) {
  if (multiprocessor.compute_capability < 70 || multiprocessor.compute_capability >= 130) return std::nullopt;
  if (block.threads <= 0 || block.threads > multiprocessor.max_threads_per_block) return 0;
  const int warps = in_units(block.threads, lanes_per_warp) / lanes_per_warp;
  return std::min({multiprocessor.max_blocks, multiprocessor.max_threads / lanes_per_warp / warps,
                   blocks_by_registers(multiprocessor, warps, block.registers_per_thread),
                   blocks_by_shared(multiprocessor, block.shared)});
}

}  // namespace accel::cuda
