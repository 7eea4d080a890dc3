// What the passes make of a program: kernels and library calls in order, with their buffers, loops and branches.
//
// Steps name arrays and host scalars by their nodes in the plan's graph. The host evaluates a scalar when a step needs
// it.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "ir/kernel.hpp"
#include "ir/program.hpp"
#include "passes/settings.hpp"

namespace accel::passes {

struct Step;

struct Block {
  std::vector<Step> steps;
  ir::Ids results;  ///< Arrays and scalars.
  ir::Ids drops;    ///< The block's own arrays that live to its end.
};

struct KernelOutput {
  ir::Id array = ir::no_id;
  ir::Id count = ir::no_id;  ///< How many elements to allocate; `no_id` if an earlier step has.
  ir::Id donor = ir::no_id;  ///< An input that dies here, and whose memory will do if it is unshared and as large.
  bool copies_donor = false;
};

struct LaunchStep {
  std::uint32_t tag = 0;  ///< Numbers the launches of a plan.
  std::size_t kernel = 0;
  ir::Id work = ir::no_id;  ///< Nothing is launched if this is 0.
  ir::Ids scalars, inputs;
  std::vector<KernelOutput> outputs;
  std::vector<std::uint32_t> sites;  ///< For each of the kernel's faults, its site in the program.
  bool is_pass = true;               ///< False if it merely fills in a permute's constant defaults.
};

/// An FFT or a matrix product.
struct LibraryStep {
  ir::Id call = ir::no_id;
  ir::Id output = ir::no_id;
};

struct LoopStep {
  ir::Ids first;
  ir::Ids parameters;  ///< Those in use; each node's `imm` is its slot.
  ir::Ids results;
  Block test;        ///< Gives the condition, then the arrays that it shares with the body.
  Block invariants;  ///< Runs once, before the body first does.
  Block body;
};

struct BranchStep {
  ir::Id condition = ir::no_id;
  ir::Ids results;
  Block chosen, otherwise;
};

struct Step {
  std::variant<LaunchStep, LibraryStep, LoopStep, BranchStep> action;
  ir::Id origin = ir::no_id;  ///< The traced node that it mostly comes from.
  ir::Ids checks;             ///< Evaluated first.
  ir::Ids uses, defines;      ///< Arrays.
  ir::Ids releases;           ///< The arrays that are dead afterwards.
};

struct Plan {
  ir::Graph graph;
  std::vector<std::shared_ptr<const ir::Kernel>> kernels;  ///< No two alike.
  ir::Id checks = ir::no_id;
  /// After the checks, these must hold; if one does not, the plan made without `fuse_rows` runs instead.
  ir::Ids preconditions;
  Block main;
  std::vector<ir::Output> outputs;
  bool can_fault = false;
  bool has_scalar_loops = false;
};

Plan make_plan(const ir::Program& program, const Settings& settings);

/// Calls `visit` on each step, nested ones too.
void for_each_step(const Block& block, const std::function<void(const Step&)>& visit);

/// The passes over data, counting a loop's and both sides of a branch once.
int count_skeletons(const Plan& plan);
std::string to_text(const Plan& plan);
std::string to_dot(const Plan& plan, const ir::Sites& sites);

}  // namespace accel::passes
