// Evaluates lazily, with a stack of its own.
#include "runtime/host_values.hpp"

#include <accel/error.hpp>
#include <algorithm>
#include <array>

#include "ir/evaluate.hpp"

namespace accel::runtime {

using ir::Bits;
using ir::Id;
using ir::Op;

bool HostValues::all_hold(std::span<const Id> conditions) {
  return std::all_of(conditions.begin(), conditions.end(), [&](Id id) { return get(id) != 0; });
}

Bits HostValues::evaluate(Id root) {
  pending_.reserve(16);
  pending_.assign(1, root);
  while (!pending_.empty()) {
    const Id id = pending_.back();
    if (!is_known(id)) {
      const ir::Node& node = (*graph_)[id];
      const std::span<const Id> wanted = wanted_operands(node);
      const std::size_t waiting = pending_.size();
      std::copy_if(wanted.rbegin(), wanted.rend(), std::back_inserter(pending_), [&](Id k) { return !is_known(k); });
      if (pending_.size() > waiting) continue;
      cells_[id] = {value_of(node), graph_->is_closed(id) ? for_ever : round_};
    }
    pending_.pop_back();
  }
  return cells_[root].bits;
}

std::span<const Id> HostValues::wanted_operands(const ir::Node& node) const {
  const std::span<const Id> operands = node.operands;
  if (node.op == Op::read) return operands.subspan(1);
  if (node.op == Op::result || ir::is_variable(node)) return {};
  if (node.op != Op::select && node.op != Op::require) return operands;
  if (!is_known(operands[0])) return operands.first(1);
  return cells_[operands[0]].bits != 0 ? operands.subspan(1, 1) : operands.subspan(2);
}

Bits HostValues::value_of(const ir::Node& node) {
  const auto operand = [&](std::size_t k) { return cells_[node.operands[k]].bits; };
  switch (node.op) {
    case Op::constant: return node.imm;
    case Op::argument: return scalars_[node.imm];
    case Op::tuple: return 1;
    case Op::select: return operand(operand(0) != 0 ? 1 : 2);
    case Op::read: return reader_(node.operands[0], static_cast<Int>(operand(1)));
    case Op::fault: fail(node, node.operands);
    case Op::require:
      if (operand(0) == 0) fail(node, std::span(node.operands).subspan(2));
      return operand(1);
    default: break;
  }
  if (!ir::can_evaluate(*graph_, node)) {
    throw ProgramError(std::string("internal error: the host was left to evaluate ") + ir::name_of(node.op));
  }
  std::array<Bits, 3> operands{};
  for (std::size_t k = 0; k < node.operands.size(); ++k) operands[k] = operand(k);
  return ir::evaluate(*graph_, node, std::span(operands).first(node.operands.size()));
}

void HostValues::fail(const ir::Node& node, std::span<const Id> values) const {
  std::vector<Int> numbers;
  for (const Id value : values) numbers.push_back(static_cast<Int>(cells_[value].bits));
  ir::raise(sites_->of_faults[node.imm], numbers);
}

}  // namespace accel::runtime
