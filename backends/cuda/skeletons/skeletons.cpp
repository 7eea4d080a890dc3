// Picks the generator for a kernel's skeleton.
#include "cuda/skeletons/skeletons.hpp"

namespace accel::cuda {

std::unique_ptr<Generator> make_generator(std::shared_ptr<const ir::Kernel> kernel, const Limits& limits) {
  return std::visit([&](const auto& skeleton) { return generator_for(kernel, skeleton, limits); }, kernel->skeleton);
}

}  // namespace accel::cuda
