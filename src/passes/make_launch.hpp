// Turns groups into the steps that launch their kernels.
#pragma once

#include "ir/nesting.hpp"
#include "passes/group.hpp"
#include "passes/plan.hpp"

namespace accel::passes {

class LaunchMaker {
 public:
  LaunchMaker(Builder& builder, const ir::Nesting& nesting) : b_(builder), nesting_(nesting) {}

  Step make(const Group& group);

  /// The distinct kernels, in the order that the steps number them.
  std::vector<ir::Kernel>& kernels() { return kernels_; }

 private:
  Builder& b_;
  const ir::Nesting& nesting_;
  std::vector<ir::Kernel> kernels_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::uint32_t tags_ = 0;
};

}  // namespace accel::passes
