// Follows strides, and values modulo the vector width, through index arithmetic.
#include "cuda/skeletons/lanes.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "codegen/scalar.hpp"

namespace accel::cuda {

using ir::Bits;
using ir::Id;
using ir::Op;

namespace {

constexpr std::size_t widest_access = 16;

std::size_t vector_alignment(ir::Type type, int width) { return std::min(size_of(type) * width, widest_access); }

bool is_multiple(const void* pointer, std::size_t alignment) {
  return reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0;
}

bool is_unit(Stride stride) { return stride == Stride::rising || stride == Stride::falling; }

Stride opposite(Stride stride) {
  if (!is_unit(stride)) return stride;
  return stride == Stride::rising ? Stride::falling : Stride::rising;
}

}  // namespace

Lanes::Lanes(const ir::Graph& graph, std::span<const Id> roots, LaneIndices indices, int width, bool aligned,
             std::span<const Id> uniform)
    : indices_(indices), width_(width), mask_(width - 1), aligned_(aligned) {
  facts_[indices.inner] = {Stride::rising, indices.starts_anywhere ? MaybeResidue{} : Residue{}};
  facts_[indices.outer] = {Stride::uniform};
  for (const Id variable : uniform) facts_[variable] = {Stride::uniform};

  const ir::Ids safe_reads = codegen::unconditional_reads(graph, roots);
  const std::unordered_set<Id> unconditional(safe_reads.begin(), safe_reads.end());
  for (const Id id : ir::reachable(graph, roots)) {
    if (!facts_.contains(id)) facts_[id] = examine(graph, id, unconditional.contains(id));
    const ir::Node& node = graph[id];
    gathers_ = gathers_ || (node.op == Op::read && stride(node.operands[1]) == Stride::varying);
    if (node.op == Op::read && !unconditional.contains(id) && is_unit(stride(node.operands[1])) &&
        !graph[node.operands[0]].operands.empty()) {
      // Such a read is often shifted, so no launch is refused for the sake of its scalars.
      const MaybeResidue start = lowest_lane(facts_.at(node.operands[1]));
      const bool whole = aligned && width > 1 && start && start->form == Form{} && start->needs.empty();
      if (whole) input_alignments_[graph[node.operands[0]].imm] = vector_alignment(node.type, width);
      guarded_reads_.push_back({id, stride(node.operands[1]) == Stride::falling, whole});
    }
  }

  for (const Id id : safe_reads) {
    const ir::Node& read = graph[id];
    const Fact& index = facts_.at(read.operands[1]);
    if (!is_unit(index.stride)) continue;
    const MaybeResidue start = lowest_lane(index);
    const bool whole = aligned && width > 1 && can_be_zero(start);
    if (whole) {
      assume_zero(*start);
      input_alignments_[graph[read.operands[0]].imm] = vector_alignment(read.type, width);
    }
    reads_.push_back({id, index.stride == Stride::falling, whole});
  }
}

Lanes::Fact Lanes::examine(const ir::Graph& graph, Id id, bool unconditional) {
  const ir::Node& node = graph[id];
  const auto operand = [&](std::size_t k) -> const Fact& { return facts_.at(node.operands[k]); };
  if (node.type == ir::Type::i64 && !node.is_array) {
    switch (node.op) {
      case Op::constant: return {Stride::uniform, Residue{{node.imm & mask_}}};
      case Op::argument: return {Stride::uniform, Residue{{0, {{node.imm, 1}}}}};
      case Op::add: return sum(operand(0), operand(1), false);
      case Op::subtract: return sum(operand(0), operand(1), true);
      case Op::negate: return sum({Stride::uniform, Residue{}}, operand(0), true);
      case Op::multiply: return product(operand(0), operand(1));
      case Op::ravel: return sum(product(operand(0), operand(2)), operand(1), false);
      case Op::row_of:
      case Op::column_of:
        if (is_unit(operand(0).stride)) return examine_split(graph, id);
        break;
      default: break;
    }
  }
  switch (node.op) {
    case Op::binder:
    case Op::index:
    case Op::parameter:
    case Op::fault:
    case Op::require:
    case Op::iterate: return {};
    case Op::input: return {Stride::uniform};
    case Op::read:
      if (!unconditional) return {};
      break;
    default: break;
  }
  const bool uniform = std::ranges::all_of(node.operands, [&](Id k) { return stride(k) == Stride::uniform; });
  return {uniform ? Stride::uniform : Stride::varying};
}

Lanes::Fact Lanes::examine_split(const ir::Graph& graph, Id id) {
  const ir::Node& node = graph[id];
  const Fact& position = facts_.at(node.operands[0]);
  const Fact& divisor = facts_.at(node.operands[1]);
  if (divisor.stride != Stride::uniform) return {};
  if (width_ > 1) {
    const MaybeResidue start = lowest_lane(position);
    if (!can_be_zero(start) || !can_be_zero(divisor.residue)) return {};
    assume_zero(*start);
    assume_zero(*divisor.residue);
  }
  splits_.push_back(id);
  if (node.op == Op::row_of) return {Stride::uniform};
  return {position.stride, Residue{{position.stride == Stride::falling ? mask_ : 0}}};
}

Lanes::Fact Lanes::sum(const Fact& left, const Fact& right, bool subtract) const {
  Fact result;
  if (right.stride == Stride::uniform) result.stride = left.stride;
  if (left.stride == Stride::uniform) result.stride = subtract ? opposite(right.stride) : right.stride;
  if (result.stride == Stride::varying || !left.residue || !right.residue) return result;

  Residue total = scaled(*right.residue, subtract ? mask_ : 1);
  total.form.constant += left.residue->form.constant;
  for (const auto& [scalar, factor] : left.residue->form.factors) total.form.factors[scalar] += factor;
  for (const Form& need : left.residue->needs) {
    if (std::ranges::find(total.needs, need) == total.needs.end()) total.needs.push_back(need);
  }
  result.residue = scaled(std::move(total), 1);
  return result;
}

Lanes::Fact Lanes::product(const Fact& left, const Fact& right) const {
  if (left.stride != Stride::uniform || right.stride != Stride::uniform) return {};
  for (const auto& [factor, other] : {std::pair{&right, &left}, std::pair{&left, &right}}) {
    const MaybeResidue& known = factor->residue;
    if (!known || !known->form.factors.empty() || !known->needs.empty()) continue;
    if (known->form.constant == 0) return {Stride::uniform, Residue{}};
    if (other->residue) return {Stride::uniform, scaled(*other->residue, known->form.constant)};
  }
  for (const Fact* factor : {&right, &left}) {
    if (!can_be_zero(factor->residue)) continue;
    Residue zero = *factor->residue;
    zero.needs.push_back(std::exchange(zero.form, Form()));
    return {Stride::uniform, zero};
  }
  return {Stride::uniform};
}

Lanes::Residue Lanes::scaled(Residue residue, Bits factor) const {
  residue.form.constant = (residue.form.constant * factor) & mask_;
  for (auto& term : residue.form.factors) term.second = (term.second * factor) & mask_;
  std::erase_if(residue.form.factors, [](const auto& term) { return term.second == 0; });
  return residue;
}

Lanes::MaybeResidue Lanes::lowest_lane(const Fact& fact) const {
  MaybeResidue residue = fact.residue;
  if (residue && fact.stride == Stride::falling) residue->form.constant = (residue->form.constant + 1) & mask_;
  return residue;
}

bool Lanes::can_be_zero(const MaybeResidue& residue) const {
  if (!residue) return false;
  if (!residue->form.factors.empty()) return aligned_;
  return residue->form.constant == 0 && (aligned_ || residue->needs.empty());
}

void Lanes::assume_zero(const Residue& residue) {
  const auto assume = [&](const Form& form) {
    if (form != Form{} && std::ranges::find(zeros_, form) == zeros_.end()) zeros_.push_back(form);
  };
  assume(residue.form);
  std::ranges::for_each(residue.needs, assume);
}

bool Lanes::admits_scalars(std::span<const Bits> scalars) const {
  return std::ranges::all_of(zeros_, [&](const Form& form) {
    Bits value = form.constant;
    for (const auto& [scalar, factor] : form.factors) value += scalars[scalar] * factor;
    return (value & mask_) == 0;
  });
}

bool Lanes::admits(const runtime::Launch& launch) const {
  return admits_scalars(launch.scalars) && std::ranges::all_of(input_alignments_, [&](const auto& input) {
           return input.first >= launch.inputs.size() || is_multiple(launch.inputs[input.first], input.second);
         });
}

ir::Ids dependents(const ir::Graph& graph, std::span<const Id> roots, Id variable) {
  std::unordered_set<Id> found;
  ir::Ids ordered;
  for (const Id id : ir::reachable(graph, roots)) {
    if (id == variable || std::ranges::any_of(graph[id].operands, [&](Id k) { return found.contains(k); })) {
      found.insert(id);
      ordered.push_back(id);
    }
  }
  return ordered;
}

int natural_width(const ir::Graph& graph, std::span<const Id> roots, Id index, std::span<const ir::Type> stored) {
  std::size_t widest = 0;
  for (const ir::Type type : stored) widest = std::max(widest, size_of(type));
  for (const Id id : dependents(graph, roots, index)) {
    if (graph[id].op == Op::read) widest = std::max(widest, size_of(graph[id].type));
  }
  return static_cast<int>(widest_access / (widest == 0 ? sizeof(float) : widest));
}

bool reads_lane_by_lane(const ir::Graph& graph, std::span<const Id> roots, const Lanes& lanes) {
  return std::ranges::any_of(dependents(graph, roots, lanes.indices().inner), [&](Id id) {
    return graph[id].op == Op::read && lanes.stride(graph[id].operands[1]) != Stride::uniform &&
           std::ranges::find(lanes.reads(), id, &Lanes::Read::node) == lanes.reads().end();
  });
}

bool mostly_skips(const ir::Graph& graph, std::span<const Id> roots, LaneIndices indices) {
  const Lanes lanes(graph, roots, indices, 1, true);
  std::unordered_set<Id> skipping;
  Int lead = -std::ssize(lanes.reads());
  for (const Id id : dependents(graph, roots, indices.inner)) {
    const ir::Node& node = graph[id];
    const auto any_operand = [&](auto test) { return std::ranges::any_of(node.operands, test); };
    const bool scales = node.op == Op::multiply || node.op == Op::ravel;
    const bool after_skip = any_operand([&](Id k) { return skipping.contains(k); });
    if (node.op == Op::read && after_skip) ++lead;
    const bool starts = scales && lanes.stride(id) == Stride::varying &&
                        any_operand([&](Id k) { return lanes.stride(k) == Stride::rising; });
    if (starts || (after_skip && (scales || node.op == Op::add || node.op == Op::subtract))) skipping.insert(id);
  }
  return lead > 0;
}

bool input_aligned(const ir::Kernel& kernel, const runtime::Launch& launch, std::size_t input, int width) {
  return input >= launch.inputs.size() || is_multiple(launch.inputs[input], size_of(kernel.inputs[input]) * width);
}

bool outputs_aligned(const ir::Kernel& kernel, const runtime::Launch& launch, int width) {
  for (std::size_t k = 0; k < launch.outputs.size(); ++k) {
    if (!is_multiple(launch.outputs[k], vector_alignment(kernel.outputs[k], width))) return false;
  }
  return true;
}

}  // namespace accel::cuda
