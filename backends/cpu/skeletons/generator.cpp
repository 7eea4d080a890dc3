// Picks a kernel's generator.
#include "cpu/skeletons/generator.hpp"

namespace accel::cpu {

Generator make_generator(const ir::Kernel& kernel, int threads) {
  return std::visit(
      [&]<class Skeleton>(const Skeleton& skeleton) {
        if constexpr (std::is_same_v<Skeleton, ir::PermuteKernel>) {
          return generator_for(kernel, skeleton, threads);
        } else {
          return generator_for(kernel, skeleton);
        }
      },
      kernel.skeleton);
}

Int extent_at(const ir::Graph& graph, ir::Id extent, Scalars scalars) {
  const ir::Node& node = graph[extent];
  return static_cast<Int>(node.op == ir::Op::constant ? node.imm : scalars[node.imm]);
}

}  // namespace accel::cpu
