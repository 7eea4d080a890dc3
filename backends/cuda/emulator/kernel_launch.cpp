// The limits are those of every supported GPU.
#include "cuda/emulator/kernel_launch.hpp"

#include "cuda/emulator/scheduler.hpp"

namespace accel::cuda::emulator {

KernelLaunch::KernelLaunch(const KernelNode& node)
    : function_(reinterpret_cast<const KernelFunction*>(node.function)), shape_(node.shape) {
  constexpr unsigned most_blocks_yz = 65535;
  const auto [x, y, z] = shape_.blocks;
  const auto [threads, threads_y, threads_z] = shape_.threads;
  require(x > 0 && x >> 31 == 0 && y > 0 && y <= most_blocks_yz && z > 0 && z <= most_blocks_yz, "a bad grid");
  require(threads > 0 && threads <= most_block_threads && threads_y == 1 && threads_z == 1, "a bad block");
  require(threads <= static_cast<unsigned>(function_->entry->max_threads), "more threads than the launch bounds");
  require(shape_.shared <= function_->most_dynamic_shared, "more shared memory than the kernel has opted in to");
  require(node.arguments == nullptr && node.extra != nullptr, "arguments that are not in one buffer");
  const std::size_t bytes = *static_cast<const std::size_t*>(node.extra[3]);
  require(bytes == function_->entry->argument_bytes && bytes <= 4096, "arguments of the wrong size");
  words_.resize(bytes / 8);
  std::memcpy(words_.data(), node.extra[1], bytes);
}

std::vector<AddressSpace::Block> KernelLaunch::named_blocks(const AddressSpace& memory) const {
  std::vector<AddressSpace::Block> named;
  for (const std::uint64_t word : words_) {
    if (AddressSpace::Block block = memory.find(word)) named.push_back(std::move(block));
  }
  return named;
}

void KernelLaunch::run(const std::vector<AddressSpace::Block>& named) const {
  const auto [x, y, z] = shape_.blocks;
  try {
    run_grid({function_->entry,
              {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)},
              static_cast<int>(shape_.threads[0]),
              shape_.shared,
              reinterpret_cast<const unsigned char*>(words_.data())});
    for (const AddressSpace::Block& block : named) block->check_gaps();
  } catch (const Violation& violation) {
    throw Violation(violation.status(), function_->name + ": " + violation.what());
  }
}

}  // namespace accel::cuda::emulator
