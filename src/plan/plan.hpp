// What the passes make of a program: kernels and calls in order, with their buffers, loops and branches.
//
// Steps name arrays and host scalars by their nodes in the plan's graph. The host evaluates a scalar when a step needs
// it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/callees.hpp"
#include "ir/kernel.hpp"
#include "ir/program.hpp"
#include "ir/vocabulary.hpp"
#include "passes/settings.hpp"
#include "plan/repetition.hpp"

namespace accel::plan {

using namespace ir::vocabulary;

struct Step;

struct Block {
  std::vector<Step> steps;
  Ids results;  ///< Arrays and scalars.
  Ids given;    ///< The arrays from outside that it may release: the inputs, a loop's state, or what dies in a branch.
  Ids drops{};  ///< The block's own arrays that live to its end.
};

struct FaultSite {
  std::uint32_t number = 0;  ///< In the program.
  /// For each value that it shows, the host's node; or `no_id` for those that the kernel reports, as each takes
  /// registers.
  ir::Ids known;

  bool operator==(const FaultSite&) const = default;
};

struct KernelOutput {
  Id array = no_id;
  Id count = no_id;  ///< How many elements to allocate; `no_id` if an earlier step has.
  Id donor = no_id;  ///< An input that dies here, and whose memory will do if it is unshared and as large.
  bool copies_donor = false;
};

struct LaunchStep {
  std::uint32_t tag = 0;  ///< Numbers the launches of a plan.
  std::size_t kernel = 0;
  Id work = no_id;  ///< Nothing is launched if this is 0.
  Ids scalars, inputs;
  std::vector<KernelOutput> outputs;
  std::vector<FaultSite> sites;    ///< For each of the kernel's faults.
  bool is_pass = true;             ///< False if it merely fills in a permute's constant defaults.
  bool sets_defaults = false;      ///< A later launch changes some elements of its outputs.
  bool is_known_at_start = false;  ///< Whether `work` and `scalars` follow from the run's scalars alone.
  Id rounds = no_id;               ///< As `runtime::Launch` has them, for a stencil that takes several.
  std::vector<std::size_t> fed_inputs{};
};

/// A call to the outside.
struct CallStep {
  ir::CallTarget target;
  Ids scalars, inputs, outputs;
};

/// Where the next value of an array of a loop's state lies. The body's donors and releases bring it about.
enum class Carry : std::uint8_t {
  unchanged,
  in_place,   ///< In the same buffer, from the first round in which that is unshared and of the right size.
  swapped,    ///< The body writes it into another buffer, and gives this one up.
  handed_on,  ///< It is another part of the state, an array from outside, or what an inner loop or a branch gives.
};

struct CarriedArray {
  Id parameter = no_id, next = no_id;
  Carry carry = Carry::unchanged;
};

/// What the executor may take in place of several rounds of a loop's body.
struct TemporalBlocking {
  Block body;            ///< Its last step is a stencil with `fed_inputs`, or a sweep.
  Id counter = no_id;    ///< The parameter that numbers the rounds.
  Id rounds = no_id;     ///< One more, which the executor sets to how many are taken.
  Id condition = no_id;  ///< It must hold in each of them.
  Ids checks{};          ///< Of each.
};

struct LoopStep {
  Ids first;
  Ids consumed;  ///< The arrays of `first` that nothing else needs, so that even the first round can write over them.
  Ids consumed_later;  ///< Those that only `invariants` needs besides.
  Ids parameters;      ///< Those in use.
  Ids results;
  Block test;        ///< Gives the condition, then the arrays that it shares with the body.
  Block invariants;  ///< Runs once, before the body first does.
  Block body;
  Ids invariant_arrays;  ///< What the body takes from `invariants`, or from outside the loop.
  std::vector<CarriedArray> carried;
  Repetition repetition = Repetition::varying_launches;
  /// The boolean array that the test reads, if that is all that the host would wait for. A device can then test it, and
  /// the host queues rounds ahead.
  Id flag = no_id;
  std::optional<TemporalBlocking> blocking;
};

struct BranchStep {
  Id condition = no_id;
  Ids results;
  Block chosen, otherwise;
};

struct Step {
  std::variant<LaunchStep, CallStep, LoopStep, BranchStep> action;
  Id origin = no_id;  ///< The traced node that it mostly comes from.
  Ids checks;         ///< Evaluated first.
  Ids uses, defines;  ///< Arrays.
  Ids releases;       ///< The arrays that are dead afterwards.
};

struct Plan {
  Graph graph;
  std::vector<std::shared_ptr<const ir::Kernel>> kernels;  ///< No two alike.
  Id checks = no_id;
  std::vector<passes::Precondition> preconditions;  ///< Evaluated before the checks.
  Block main;
  std::vector<ir::Output> outputs;
  Ids shape_sources;  ///< The arrays that the outputs' shapes are read from.
  /// For each input of the program, whether the only result may be written straight over it.
  std::vector<bool> may_overwrite;
  bool can_fault = false;
  bool has_scalar_loops = false;
};

Plan make_plan(const ir::Program& program, const passes::Settings& settings);

/// Whether it only copies arrays, of which a later launch changes some elements.
bool copies_defaults(const Plan& plan, const LaunchStep& launch);

/// Calls `visit` on each step, nested ones too, but for those of `TemporalBlocking`.
void for_each_step(const Block& block, const std::function<void(const Step&)>& visit);

/// The passes over data, counting a loop's and both sides of a branch once.
int count_skeletons(const Plan& plan);
/// `schedule_of` gives a line for a step, or nothing. `sites` give the lines of the user's code.
std::string to_text(const Plan& plan, const std::function<std::string(const Step&)>& schedule_of = nullptr,
                    const ir::Sites* sites = nullptr);
std::string to_dot(const Plan& plan, const ir::Sites& sites);

}  // namespace accel::plan
