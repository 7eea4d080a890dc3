// Whether an argument of a compiled function is broadcast along an axis is known only in a call, and decides how its
// reads can be fused and vectorised. The first few patterns of such extents get plans of their own.
#include "runtime/plan_family.hpp"

#include <algorithm>
#include <set>

#include "runtime/log.hpp"

namespace accel::runtime {
namespace {

constexpr std::size_t most_patterns = 2;

/// The arguments that a `select` of an index tests for being 1.
std::vector<std::size_t> find_broadcast_extents(const ir::Graph& graph) {
  std::set<std::size_t> positions;
  for (ir::Id id = 0; id < graph.size(); ++id) {
    if (graph[id].op != ir::Op::select || graph.integer(graph[id].operands[1]) != 0) continue;
    const ir::Node& test = graph[graph[id].operands[0]];
    if (test.op == ir::Op::equal && graph[test.operands[0]].op == ir::Op::argument &&
        graph.integer(test.operands[1]) == 1) {
      positions.insert(graph[test.operands[0]].imm);
    }
  }
  return {positions.begin(), positions.end()};
}

}  // namespace

PlanFamily::PlanFamily(std::shared_ptr<const ir::Program> program, passes::Settings settings, Device& device)
    : program_(std::move(program)),
      settings_(std::move(settings)),
      device_(device),
      broadcast_extents_(find_broadcast_extents(program_->graph)),
      usual_(broadcast_extents_.empty() ? make({}, true) : nullptr) {}

ExecutablePtr PlanFamily::plan_for(std::span<const ir::Bits> scalars, bool fuse_rows) const {
  if (usual_ && fuse_rows) return usual_;
  Pattern pattern;
  for (const std::size_t position : broadcast_extents_) pattern.push_back(scalars[position] == 1);

  const std::lock_guard lock(mutex_);
  if (std::find(patterns_.begin(), patterns_.end(), pattern) == patterns_.end()) {
    if (patterns_.size() < most_patterns) {
      patterns_.push_back(pattern);
    } else {
      pattern.clear();
    }
  }
  ExecutablePtr& plan = plans_[{pattern, fuse_rows}];
  if (!plan) plan = make(pattern, fuse_rows);
  return plan;
}

ExecutablePtr PlanFamily::make(const Pattern& pattern, bool fuse_rows) const {
  passes::Settings settings = settings_;
  settings.fuse_rows = fuse_rows;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k]) {
      settings.baked[broadcast_extents_[k]] = 1;
    } else {
      settings.never_one.push_back(broadcast_extents_[k]);
    }
  }
  auto executable = std::make_shared<const Executable>(passes::make_plan(*program_, settings), device_);
  if (logs(Topic::ir)) log(Topic::ir, passes::to_text(executable->plan()));
  return executable;
}

}  // namespace accel::runtime
