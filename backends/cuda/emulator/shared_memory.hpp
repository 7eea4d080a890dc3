// One block's shared memory. Each variable is poisoned when the block first names it, and has gaps on both sides.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "cuda/emulator/guarded_memory.hpp"
#include "cuda/memory.hpp"

namespace accel::cuda::emulator {

/// As on a GPU of compute capability 8.6.
inline constexpr std::size_t most_static_shared = std::size_t{48} << 10;
inline constexpr std::size_t most_shared = std::size_t{99} << 10;

class SharedMemory {
 public:
  /// Forgets all variables, and gives the dynamic part.
  std::byte* reset(std::size_t dynamic_bytes) {
    variables_.clear();
    static_bytes_ = 0;
    dynamic_bytes_ = dynamic_bytes;
    return place(nullptr, dynamic_bytes);
  }

  /// Null if that is more than a block may have.
  std::byte* variable(const void* key, std::size_t bytes) {
    for (const Variable& variable : variables_) {
      if (variable.key == key) return variable.data;
    }
    static_bytes_ += bytes;
    if (static_bytes_ > most_static_shared || static_bytes_ + dynamic_bytes_ > most_shared) return nullptr;
    return place(key, bytes);
  }

  [[nodiscard]] bool was_overrun() const {
    for (const Variable& variable : variables_) {
      const std::byte* end = variable.data + variable.bytes;
      if (!is_poison(variable.data - gap, variable.data) || !is_poison(end, end + gap)) return true;
    }
    return false;
  }

 private:
  struct Variable {
    const void* key;
    std::byte* data;
    std::size_t bytes;
  };

  static constexpr std::size_t gap = 256;

  std::byte* place(const void* key, std::size_t bytes) {
    std::byte* start = arena_.data();
    if (!variables_.empty()) start = variables_.back().data + (variables_.back().bytes + 15) / 16 * 16 + gap;
    std::memset(start, poison_byte, bytes + 2 * gap);
    return variables_.emplace_back(Variable{key, start + gap, bytes}).data;
  }

  GuardedMemory arena_{4 * most_shared};
  std::vector<Variable> variables_;
  std::size_t static_bytes_ = 0, dynamic_bytes_ = 0;
};

}  // namespace accel::cuda::emulator
