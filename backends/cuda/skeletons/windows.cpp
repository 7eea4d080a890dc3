// Gives each input one window, just large enough for its taps.
#include "cuda/skeletons/windows.hpp"

#include <algorithm>
#include <tuple>

namespace accel::cuda {

Windows::Windows(const ir::Kernel& kernel, std::vector<Tap> taps) : kernel_(&kernel), taps_(std::move(taps)) {
  for (const Tap& tap : taps_) {
    Reach& reach = reaches_.try_emplace(tap.input, Reach{tap.offset, tap.offset}).first->second;
    for (std::size_t axis = 0; axis < tap.offset.size(); ++axis) {
      reach.low[axis] = std::min(reach.low[axis], tap.offset[axis]);
      reach.high[axis] = std::max(reach.high[axis], tap.offset[axis]);
    }
  }
}

bool Windows::are_deep() const {
  return std::ranges::any_of(reaches_, [](const auto& input) { return input.second.low[0] != input.second.high[0]; });
}

Int Windows::bytes() const {
  std::size_t total = 0;
  for (const auto& [input, reach] : reaches_) total += size_of(kernel_->inputs[input]);
  return static_cast<Int>(total);
}

Int Windows::count_shared_operations(std::span<const ir::Id> roots) const {
  const ir::Graph& graph = kernel_->graph;
  std::map<ir::Id, ir::Id> model;  // The first node that is like this one.
  std::map<std::uint64_t, ir::Id> first_taps;
  for (const Tap& tap : taps_) model[tap.read] = first_taps.try_emplace(tap.input, tap.read).first->second;

  std::map<std::tuple<ir::Op, ir::Type, std::uint64_t, ir::Ids>, ir::Id> operations;
  for (const ir::Id id : ir::reachable(graph, roots, [&](ir::Id node) { return !model.contains(node); })) {
    const ir::Node& node = graph[id];
    if (model.contains(id) || node.operands.empty()) continue;
    ir::Ids operands = node.operands;
    for (ir::Id& operand : operands) {
      if (const auto known = model.find(operand); known != model.end()) operand = known->second;
    }
    model[id] = operations.try_emplace({node.op, node.type, node.imm, std::move(operands)}, id).first->second;
  }
  return std::ssize(operations);
}

bool Windows::are_aligned(const runtime::Launch& launch, int width) const {
  return std::ranges::all_of(reaches_,
                             [&](const auto& input) { return input_aligned(*kernel_, launch, input.first, width); });
}

void Windows::describe(Source& source, const Offset& patch, int ahead, std::string_view access, bool pairs) const {
  if (pairs) {
    source.append("using Taps = Interior::Taps;\n");
  } else {
    source.record("Taps", reads());
  }
  source.append(cat("struct Patch {\nstatic constexpr int planes = ", patch[0], ", rows = ", patch[1],
                    ", width = ", patch[2], ", ahead = ", ahead, ";\nstatic constexpr Access access = Access::", access,
                    ";\nstatic constexpr bool pairs = ", pairs,
                    ";\ntemplate <class T, Access way, int vector, int x0, int length>\nusing Line = ",
                    pairs ? "PairedLine" : "WindowLine", "<T, way, vector, x0, length>;\n};\nstruct Windows {\n"));
  std::string visits;
  for (const auto& [input, reach] : reaches_) {
    source.append(cat("Window<", codegen::type_name(kernel_->inputs[input]), ", Patch"));
    for (std::size_t axis = 0; axis < reach.low.size(); ++axis) {
      source.append(cat(", ", reach.low[axis], ", ", reach.high[axis]));
    }
    source.append(cat("> w", input, ";\n"));
    visits += cat("f(w", input, ", a.in", input, ");\n");
  }
  source.append(cat("template <class F>\nACCEL_DEVICE void each(const Parameters& a, F f) {\n", visits,
                    "}\nACCEL_DEVICE Taps taps(int z, int y, int x) const {\nreturn {\n"));
  for (const Tap& tap : taps_) {
    source.append(
        cat("w", tap.input, ".at(z + ", tap.offset[0], ", y + ", tap.offset[1], ", x + ", tap.offset[2], "),\n"));
  }
  source.append("};\n}\n};\n");
}

}  // namespace accel::cuda
