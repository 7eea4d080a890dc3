// Memory in which an overrun shows: inaccessible pages on both sides, and a pattern in the gaps up to them.
#pragma once

#include <cstddef>

namespace accel::cuda::emulator {

class GuardedMemory {
 public:
  /// Aligned to 64 bytes, and as near to the upper guard as that allows. Throws Violation if the host has no room.
  explicit GuardedMemory(std::size_t bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Poisons the contents and the gaps.
  void poison() const;
  /// Throws Violation if a gap has changed since then.
  void check_gaps() const;

 private:
  std::byte* mapping_;
  std::size_t mapped_bytes_;
  std::byte* data_;
  std::size_t bytes_;
};

/// Whether all these bytes still hold the poison.
bool is_poison(const std::byte* begin, const std::byte* end);

}  // namespace accel::cuda::emulator
