// Copies a skeleton's code into a graph of its own, numbered by order of use so that like kernels come out the same.
#include "plan/extract_kernel.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/axes.hpp"
#include "analysis/effects.hpp"
#include "analysis/host_values.hpp"
#include "ir/evaluate.hpp"
#include "ir/slots.hpp"

namespace accel::plan {
namespace {

class Extractor {
 public:
  Extractor(Builder& builder, const analysis::Nesting& nesting, LaunchStep& launch, Id counter)
      : b_(builder), graph_(builder.graph()), nesting_(nesting), launch_(launch), counter_(counter) {}

  ir::Kernel extract(ir::Skeleton skeleton) {
    Ids roots;
    ir::for_each_slot(skeleton, [&](const char* /*name*/, ir::Role role, Id& id) {
      if (role == ir::Role::extent) extents_.push_back(id);
      roots.push_back(id);
    });
    find_host_values(roots);
    if (std::holds_alternative<ir::MapKernel>(skeleton)) find_guarded(roots);
    if (const auto* fold = std::get_if<ir::FoldKernel>(&skeleton))
      bounds_.emplace(fold->length.actual, fold->length.bound);
    std::visit(
        [&](const auto& kind) {
          if constexpr (requires { kind.size.bound; }) bounds_.emplace(kind.size.actual, kind.size.bound);
        },
        skeleton);

    for (const Id extent : extents_) copy(extent);
    for (const Id input : std::exchange(launch_.inputs, {})) add_input(input);
    for (const Id id : ir::reachable(graph_, roots, [&](Id k) { return is_code(k); })) copy(id);
    ir::for_each_slot(skeleton, [&](const char* /*name*/, ir::Role /*role*/, Id& id) { id = copies_.at(id); });
    kernel_.skeleton = std::move(skeleton);
    return std::move(kernel_);
  }

 private:
  [[nodiscard]] bool is_code(Id id) const {
    return !on_host_.contains(id) && ir::is_scalar_code(graph_, id) && !ir::is_variable(graph_[id]);
  }

  /// The extents, the shape checks that wait for data, and all harmless arithmetic on these and the run's scalars.
  void find_host_values(const Ids& roots) {
    on_host_.insert(extents_.begin(), extents_.end());
    const auto is_host_check = [&](Id id) { return graph_[id].op == Op::require && !nesting_.is_nested(id); };
    for (const Id id : ir::reachable(graph_, roots, [&](Id k) { return is_code(k) && !is_host_check(k); })) {
      const Node& node = graph_[id];
      if (node.is_array || nesting_.is_nested(id)) continue;
      const bool given = node.op == Op::constant || node.op == Op::argument || node.op == Op::parameter ||
                         node.op == Op::require || !ir::is_scalar_code(graph_, id);
      const bool derived =
          (node.op == Op::select || ir::can_evaluate(graph_, node)) &&
          std::all_of(node.operands.begin(), node.operands.end(), [&](Id k) { return on_host_.contains(k); });
      const bool is_of_round = counter_ != no_id && graph_.depends_on(id, ir::Variable(graph_, counter_).binder());
      if (given || (derived && !is_of_round)) on_host_.insert(id);
    }
  }

  void find_guarded(const Ids& roots) {
    const auto is_entered = [&](Id id) { return is_code(id); };
    Ids sides;
    for (const Id id : ir::reachable(graph_, roots, is_entered)) {
      if (const auto select = ir::match<ir::Select>(graph_, id); select && select->is_guard())
        sides.insert(sides.end(), {select->if_true(), select->if_false()});
    }
    for (const Id id : ir::reachable(graph_, sides, is_entered)) guarded_.insert(id);
  }

  Id add(Op op, Type type, Ids operands, std::uint64_t imm = 0) {
    return kernel_.graph.add(Node{op, type, op == Op::input, imm, std::move(operands)});
  }

  Id copy(Id id) {
    if (const auto known = copies_.find(id); known != copies_.end()) return known->second;
    const Id made = make_copy(id);
    copies_.emplace(id, made);
    return made;
  }

  Id make_copy(Id id) {
    Node node = graph_[id];
    if (node.is_array) return add_input(id);
    if (node.op == Op::constant) return kernel_.graph.add(std::move(node));
    if (on_host_.contains(id)) {
      launch_.scalars.push_back(id);
      kernel_.scalars.push_back(node.type);
      return add(Op::argument, node.type, {}, kernel_.scalars.size() - 1);
    }
    if (node.op == Op::index) node.operands.back() = bound_of(ir::Variable(graph_, id).extent());
    if (const auto fault = ir::match<ir::Fault>(graph_, id)) return add_fault(node.type, fault->shown(), fault->site());
    if (const auto check = ir::match<ir::Require>(graph_, id)) {
      return add(Op::select, node.type,
                 {copy(check->condition()), copy(check->value()), add_fault(node.type, check->shown(), check->site())});
    }
    for (Id& operand : node.operands) operand = copy(operand);
    if (node.op == Op::read && is_safe_only_outside(id, node)) node.imm = ir::Read::proved;
    return kernel_.graph.add(std::move(node));
  }

  /// A kernel knows its extents as mere numbers. Its variables may also go up to a bound that the proof has not seen.
  [[nodiscard]] bool is_safe_only_outside(Id read, const Node& copied) const {
    return guarded_.contains(read) && analysis::is_safe_read(graph_, graph_[read]) &&
           !analysis::is_safe_read(kernel_.graph, copied) &&
           std::ranges::all_of(bounds_, [](const auto& extent) { return extent.first == extent.second; });
  }

  Id add_fault(Type type, IdSpan shown, std::uint64_t number) {
    FaultSite site{static_cast<std::uint32_t>(number), {}};
    Ids values;
    for (const Id value : shown.first(std::min(shown.size(), ir::max_fault_values))) {
      const bool is_known =
          graph_[value].type == Type::i64 && on_host_.contains(value) && analysis::is_known_at_start(graph_, value);
      site.known.push_back(is_known ? value : no_id);
      if (!is_known) values.push_back(copy(value));
    }
    auto same = std::ranges::find(launch_.sites, site);
    if (same == launch_.sites.end()) same = launch_.sites.insert(same, std::move(site));
    return add(Op::fault, type, std::move(values), static_cast<std::uint64_t>(same - launch_.sites.begin()));
  }

  /// The extent of the skeleton that a variable's extent is, or is bounded by.
  [[nodiscard]] Id bound_of(Id extent) const {
    const auto bound = bounds_.find(extent);
    return bound == bounds_.end() ? extent : bound->second;
  }

  Id add_input(Id array) {
    launch_.inputs.push_back(array);
    kernel_.inputs.push_back(graph_[array].type);
    const Id size = known_size(size_of_input(array));
    return add(Op::input, graph_[array].type, size == no_id ? Ids{} : Ids{size}, kernel_.inputs.size() - 1);
  }

  /// A matrix product has no node for its size, but that may be the product of the skeleton's extents.
  Id size_of_input(Id array) {
    const Id work = ir::producer_of(graph_, array);
    const auto call = work == no_id ? std::nullopt : ir::match<ir::Call>(graph_, work);
    if (!call || call->target().callee != ir::Callee::matmul) return ir::array_size(graph_, array);
    const auto volume = [&](IdSpan extents) {
      Id product = extents[0];
      for (const Id extent : extents.subspan(1)) product = b_.binary(Op::multiply, product, extent);
      return product;
    };
    const Id size = volume(call->scalars().first(3)), whole = volume(extents_);
    return analysis::as_product(graph_, size) == analysis::as_product(graph_, whole) ? whole : size;
  }

  /// An array's size in terms of the skeleton's extents, which lets a read be proved to be in range.
  Id known_size(Id size) {
    if (size == no_id) return no_id;
    if (std::find(extents_.begin(), extents_.end(), size) != extents_.end()) return copy(size);
    Id product = extents_[0];
    for (std::size_t k = 1; k < extents_.size(); ++k) product = b_.binary(Op::multiply, product, extents_[k]);
    if (product != size) return no_id;
    if (graph_.constant(size)) return copy(size);
    if (product_ == no_id) {
      product_ = copy(extents_[0]);
      for (std::size_t k = 1; k < extents_.size(); ++k)
        product_ = add(Op::multiply, Type::i64, {product_, copy(extents_[k])});
    }
    return product_;
  }

  Builder& b_;
  const Graph& graph_;
  const analysis::Nesting& nesting_;
  LaunchStep& launch_;
  Id counter_;
  ir::Kernel kernel_;
  Ids extents_;
  Id product_ = no_id;
  std::unordered_map<Id, Id> bounds_;
  std::unordered_set<Id> on_host_, guarded_;
  std::unordered_map<Id, Id> copies_;
};

}  // namespace

ir::Kernel extract_kernel(Builder& builder, const analysis::Nesting& nesting, ir::Skeleton skeleton, LaunchStep& launch,
                          Id counter) {
  return Extractor(builder, nesting, launch, counter).extract(std::move(skeleton));
}

}  // namespace accel::plan
