// The struct through which a kernel receives its buffers and scalars: its text, and its bytes for one launch.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "ir/kernel.hpp"

namespace accel::codegen {

/// `struct Parameters` has `const T* in0`..., `T* out0`..., `T s0`..., and for each scalar k that `row_of` or
/// `column_of` divides by, a `Divisor dk` that turns the division into a multiplication.
class Parameters {
 public:
  explicit Parameters(const ir::Kernel& kernel);

  [[nodiscard]] std::string declaration() const;
  /// A multiple of 8, and at least 8.
  [[nodiscard]] std::size_t bytes() const;
  void pack(std::span<const ir::Bits> scalars, std::span<void* const> inputs, std::span<void* const> outputs,
            std::byte* destination) const;

 private:
  std::vector<ir::Type> scalars_, inputs_, outputs_;
  std::vector<std::size_t> divisors_;
};

}  // namespace accel::codegen
