// An output is handed on if it is a read at the stencil's own point.
#include "analysis/time_levels.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"

namespace accel::analysis {

HandedOn::HandedOn(const ir::Kernel& kernel) {
  const ir::Graph& graph = kernel.graph;
  const auto& stencil = std::get<ir::StencilKernel>(kernel.skeleton);
  for (const Id value : stencil.values) {
    const auto read = ir::match<ir::Read>(graph, value);
    inputs_.emplace_back();
    if (read && is_same_element({graph, stencil.indices}, read->index()))
      inputs_.back() = ir::Input(graph, read->array()).position();
  }
  if (std::ranges::all_of(inputs_, [](auto input) { return input.has_value(); })) inputs_[0].reset();
}

bool HandedOn::any() const {
  return std::ranges::any_of(inputs_, [](auto input) { return input.has_value(); });
}

ir::Kernel HandedOn::without(ir::Kernel kernel) const {
  auto& stencil = std::get<ir::StencilKernel>(kernel.skeleton);
  for (auto k = std::ssize(inputs_); k-- > 0;) {
    if (!inputs_[k]) continue;
    stencil.values.erase(stencil.values.begin() + k);
    stencil.interior.erase(stencil.interior.begin() + k);
    kernel.outputs.erase(kernel.outputs.begin() + k);
  }
  return kernel;
}

std::optional<HandedOn::Levels> HandedOn::levels(std::span<const std::size_t> fed_inputs) const {
  Levels all;
  std::size_t count = 0;
  for (std::size_t computed = 0; computed < inputs_.size(); ++computed) {
    if (inputs_[computed]) continue;
    std::vector<std::size_t>& chain = all.emplace_back();
    for (std::size_t k = computed; k < inputs_.size(); ++count) {
      chain.push_back(k);
      k = std::ranges::find(inputs_, std::optional(fed_inputs[k])) - inputs_.begin();
    }
  }
  return count == inputs_.size() ? std::optional(std::move(all)) : std::nullopt;
}

}  // namespace accel::analysis
