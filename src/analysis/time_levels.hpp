// The outputs of a stencil that only hand an input on, as the older of two time levels does. Between rounds they need
// no copy, as their memory can change hands.
#pragma once

#include <optional>

#include "ir/kernel.hpp"

namespace accel::analysis {

class HandedOn {
 public:
  /// Of a stencil kernel. At least one output counts as computed.
  explicit HandedOn(const ir::Kernel& kernel);

  [[nodiscard]] bool any() const;
  /// The input that an output equals.
  [[nodiscard]] std::optional<std::size_t> input_of(std::size_t output) const { return inputs_[output]; }
  /// The kernel, or one with the same outputs, with only those that it computes.
  [[nodiscard]] ir::Kernel without(ir::Kernel kernel) const;

  /// For each computed output: itself, then the outputs that hold its older values, a round older each.
  using Levels = std::vector<std::vector<std::size_t>>;
  /// In a loop that feeds each output to one of `fed_inputs`. Nothing unless every output is one such level.
  [[nodiscard]] std::optional<Levels> levels(std::span<const std::size_t> fed_inputs) const;

 private:
  std::vector<std::optional<std::size_t>> inputs_;
};

}  // namespace accel::analysis
