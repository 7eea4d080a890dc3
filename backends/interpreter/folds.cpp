// Reductions and scans. They keep order, and group their elements as a balanced tree so that float sums stay accurate.
#include <algorithm>
#include <limits>

#include "interpreter/doubt.hpp"
#include "interpreter/tasks.hpp"

namespace accel::interpreter {
namespace {

/// Combines a run of elements pairwise. It holds a stack of complete subtrees, as a binary counter holds its bits.
/// After each `push`, the task evaluates the combiner for as long as `settle` or `find_total` asks it to.
class Pairwise {
 public:
  Pairwise(Machine& machine, Id combiner, Int longest_run, bool from_right = false)
      : machine_(&machine),
        combiner_(combiner),
        results_(machine.graph().results_of(combiner)),
        longest_run_(static_cast<double>(longest_run)),
        from_right_(from_right) {
    if (machine.tracks_doubt()) regrouping_ = regrouping_errors(machine.graph(), combiner, longest_run);
  }

  void clear() {
    heights_.clear();
    totals_known_ = 0;
  }

  /// Appends the present values of `leaves`.
  void push(std::span<const Id> leaves, int height = 0) {
    heights_.push_back(height);
    if (subtrees_.size() < heights_.size() * results_.size()) {
      subtrees_.resize(heights_.size() * results_.size());
      totals_.resize(subtrees_.size());
    }
    const std::span<Scalar> top = row(subtrees_, heights_.size() - 1);
    for (std::size_t k = 0; k < top.size(); ++k) top[k] = machine_->scalar(leaves[k]);
    for (std::size_t k = 0; k < regrouping_.size(); ++k) {
      if (regrouping_[k] == 0) continue;
      const Type type = (*machine_)[leaves[k]].type;
      add_relative_doubt(type, top[k], regrouping_[k]);
      const double magnitude = distance(type, top[k], {});
      if (magnitude != unknown && may_overflow(type, magnitude * longest_run_)) top[k].doubt = unknown;
    }
  }

  /// A seed is never merged into a subtree, so it stays on the outside.
  void push_seed(std::span<const Id> leaves) { push(leaves, std::numeric_limits<int>::max()); }

  /// Whether the combiner has to be evaluated, to merge two subtrees of one height.
  bool settle() {
    collect();
    const std::size_t count = heights_.size();
    if (count < 2 || heights_[count - 1] != heights_[count - 2]) return false;
    heights_.pop_back();
    ++heights_.back();
    totals_known_ = std::min(totals_known_, count - 2);
    combine(row(subtrees_, count - 2), row(subtrees_, count - 1), row(subtrees_, count - 2));
    return true;
  }

  /// Whether the combiner has to be evaluated before `total` is right.
  bool find_total() {
    if (settle()) return true;
    if (totals_known_ == 0 && !heights_.empty()) {
      std::ranges::copy(row(subtrees_, 0), totals_.begin());
      totals_known_ = 1;
    }
    if (totals_known_ == heights_.size()) return false;
    combine(row(totals_, totals_known_ - 1), row(subtrees_, totals_known_), row(totals_, totals_known_));
    ++totals_known_;
    return true;
  }

  /// Of all that has been pushed; zeros if nothing has.
  std::span<const Scalar> total() {
    if (!heights_.empty()) return row(totals_, heights_.size() - 1);
    totals_.resize(std::max(totals_.size(), results_.size()));
    std::ranges::fill(row(totals_, 0), Scalar{});
    return row(totals_, 0);
  }

 private:
  std::span<Scalar> row(std::vector<Scalar>& rows, std::size_t level) const {
    return {rows.data() + level * results_.size(), results_.size()};
  }

  void combine(std::span<const Scalar> earlier, std::span<const Scalar> later, std::span<Scalar> destination) {
    if (from_right_) std::swap(earlier, later);
    const std::size_t leaves = results_.size();
    const std::span<Value> variables = machine_->rebind(combiner_, 2 * leaves);
    for (std::size_t k = 0; k < leaves; ++k) {
      variables[k].scalar = earlier[k];
      variables[leaves + k].scalar = later[k];
    }
    destination_ = destination;
  }

  void collect() {
    for (std::size_t k = 0; k < destination_.size(); ++k) destination_[k] = machine_->scalar(results_[k]);
    destination_ = {};
  }

  Machine* machine_;
  Id combiner_;
  std::span<const Id> results_;
  double longest_run_;
  bool from_right_;
  std::vector<double> regrouping_;
  std::vector<int> heights_;
  std::vector<Scalar> subtrees_;
  std::vector<Scalar> totals_;  ///< For each subtree, its combination with all before it.
  std::size_t totals_known_ = 0;
  std::span<Scalar> destination_;  ///< Of the combination under way.
};

}  // namespace

Task run_reduce(Machine& machine, Id id) {
  const ir::Ids& operands = machine[id].operands;
  const Id elements = operands[1];
  const Id combiner = operands[2];
  const std::span<const Id> leaves = machine.graph().results_of(elements);
  co_yield operands[0];
  co_yield operands[3];
  const Scalar length = machine.scalar(operands[0]);

  Pairwise tree(machine, combiner, length.integer());
  if (const ir::Ids& seeds = machine[operands[3]].operands; !seeds.empty()) tree.push_seed(seeds);
  for (Int i = 0; i < length.integer(); ++i) {
    co_yield machine.at_index(elements, i);
    tree.push(leaves);
    while (tree.settle()) co_yield combiner;
  }
  while (tree.find_total()) co_yield combiner;
  for (Scalar total : tree.total()) {
    if (length.doubt != 0) total.doubt = unknown;
    machine.results(id).push_back({total});
  }
}

Task run_scan(Machine& machine, Id id) {
  const ir::Ids& operands = machine[id].operands;
  const bool from_right = machine[id].imm != 0;
  const Id elements = operands[3];
  const Id combiner = operands[4];
  const Id restart = machine.graph().results_of(elements)[0];
  const std::span<const Id> leaves = machine.graph().results_of(elements).subspan(1);
  bool doubtful = false;
  for (const Id extent : std::span(operands).first(3)) {
    co_yield extent;
    doubtful = doubtful || machine.scalar(extent).doubt != 0;
  }
  const Int size = machine.scalar(operands[0]).integer();
  const Int length = machine.scalar(operands[1]).integer();
  const Int stride = machine.scalar(operands[2]).integer();

  const Columns inclusive(machine, id, leaves, size);
  const Columns preceding(machine, id, leaves, size);
  Pairwise tree(machine, combiner, length, from_right);
  for (Int line = 0; size > 0 && line < size / length; ++line) {
    const Int start = line / stride * length * stride + line % stride;
    tree.clear();
    for (Int step = 0; step < length; ++step) {
      const Int index = start + (from_right ? length - 1 - step : step) * stride;
      co_yield machine.at_index(elements, index);
      doubtful = doubtful || machine.scalar(restart).doubt != 0;
      if (machine.scalar(restart).truth()) tree.clear();
      preceding.set(index, tree.total());
      tree.push(leaves);
      while (tree.find_total()) co_yield combiner;
      inclusive.set(index, tree.total());
    }
  }
  if (doubtful) {
    inclusive.make_unknown();
    preceding.make_unknown();
  }
}

Task run_reduce_segments(Machine& machine, Id id) {
  const ir::Ids& operands = machine[id].operands;
  const Id elements = operands[3];
  const Id combiner = operands[4];
  const std::span<const Id> leaves = machine.graph().results_of(elements);
  for (const Id operand : std::span(operands).first(3)) co_yield operand;
  const Int size = machine.scalar(operands[0]).integer();
  const Int count = machine.scalar(operands[1]).integer();
  const Array& offsets = machine.array(operands[2]);

  if (machine[operands[5]].op == Op::lambda) {
    for (Int k = 0; k <= count; ++k) co_yield machine.at_index(operands[5], k);
  }
  const Columns totals(machine, id, leaves, count);
  for (Int segment = 0; segment < count; ++segment) {
    const Scalar start = offsets.at(segment);
    const Scalar stop = offsets.at(segment + 1);
    Pairwise tree(machine, combiner, stop.integer() - start.integer());
    for (Int i = std::max<Int>(start.integer(), 0); i < std::min(stop.integer(), size); ++i) {
      co_yield machine.at_index(elements, i);
      tree.push(leaves);
      while (tree.settle()) co_yield combiner;
    }
    while (tree.find_total()) co_yield combiner;
    totals.set(segment, tree.total());
    if (start.doubt != 0 || stop.doubt != 0) totals.make_unknown(segment);
  }
}

}  // namespace accel::interpreter
