// The plans of one program that differ in what they assume of a run's extents. Thread-safe.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "analysis/check_prover.hpp"
#include "analysis/short_extents.hpp"
#include "runtime/executable.hpp"

namespace accel::runtime {

using ExecutablePtr = std::shared_ptr<const Executable>;

void adapt_to(const Device& device, passes::Settings& settings);

/// Takes back the choices whose preconditions fail in this run, and says whether there was any.
bool revise(passes::Choices& choices, const plan::Plan& plan, HostValues& values);

class PlanFamily {
 public:
  PlanFamily(std::shared_ptr<const ir::Program> program, passes::Settings settings, Device& device);

  [[nodiscard]] const ir::Program& program() const { return *program_; }
  /// The plan for a run with these scalars. Ask again for as long as `revise` changes the choices.
  [[nodiscard]] ExecutablePtr plan_for(std::span<const ir::Bits> scalars, passes::Choices choices) const;

 private:
  struct Assumptions {
    std::vector<bool> ones;  ///< Which of `broadcast_extents_` are 1; empty if nothing is assumed of them.
    ir::Ids true_conditions;
    analysis::ShortExtents::Values short_extents;

    bool operator==(const Assumptions&) const = default;
  };

  /// The position in `assumptions_` of a set that holds. Needs the lock.
  std::size_t choose(Assumptions facts) const;
  [[nodiscard]] ExecutablePtr make(const Assumptions& assumptions, const passes::Choices& choices) const;

  std::shared_ptr<const ir::Program> program_;
  passes::Settings settings_;
  Device& device_;
  std::vector<std::size_t> broadcast_extents_;  ///< Positions among the scalars.
  analysis::ShortExtents short_extents_;
  analysis::CheckProver prover_;
  ExecutablePtr only_;  ///< Set if there is nothing to assume.
  mutable std::mutex mutex_;
  mutable std::vector<Assumptions> assumptions_;
  mutable std::map<std::pair<std::size_t, passes::Choices>, ExecutablePtr> plans_;
  mutable std::set<ir::Ids> large_updates_;  ///< The lists that have plans.
};

}  // namespace accel::runtime
