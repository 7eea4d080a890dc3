// The blocks of memory that the emulator has handed out.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <span>

#include "cuda/emulator/guarded_memory.hpp"
#include "cuda/emulator/violation.hpp"

namespace accel::cuda::emulator {

/// An address outside every block is let through: it may be memory that a caller has lent, as to a GPU.
class AddressSpace {
 public:
  using Block = std::shared_ptr<const GuardedMemory>;

  void* allocate(std::size_t bytes) {
    if (bytes == 0) throw Violation(Status::invalid_value, "an allocation of no bytes");
    Block block = std::make_shared<GuardedMemory>(bytes);
    block->poison();
    bytes_ += bytes;
    return blocks_.emplace(reinterpret_cast<std::uintptr_t>(block->data()), block).first->second->data();
  }

  /// The memory stays for as long as the result is held.
  Block release(const void* address) {
    auto node = blocks_.extract(reinterpret_cast<std::uintptr_t>(address));
    if (!node) throw Violation(Status::invalid_value, "freeing memory that is not allocated");
    bytes_ -= node.mapped()->bytes();
    return node.mapped();
  }

  [[nodiscard]] Block find(std::uintptr_t address) const {
    const auto after = blocks_.upper_bound(address);
    if (after == blocks_.begin()) return nullptr;
    const auto& [start, block] = *std::prev(after);
    return address - start < block->bytes() ? block : nullptr;
  }

  /// Whether the range is in a block. Throws Violation if it runs off the end of one.
  bool check(const void* address, std::size_t bytes) const {
    const Block block = find(reinterpret_cast<std::uintptr_t>(address));
    if (block && static_cast<const std::byte*>(address) + bytes > block->data() + block->bytes()) {
      throw Violation(Status::invalid_value, "overrun: a copy or a fill past the end of a block");
    }
    return block != nullptr;
  }

  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::uintptr_t, Block> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace accel::cuda::emulator
