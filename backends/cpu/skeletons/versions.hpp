// Index-set splitting. A comparison of the lane's index with a number that all lanes share changes once or twice along
// a run, so the run is cut there, and each piece gets a loop with only the side that it takes.
//
//   for i: j > k ? x(j) / y : x(j)      ->      for i up to k: x(j);  for the rest: x(j) / y
#pragma once

#include <vector>

#include "cpu/skeletons/lane_loop.hpp"

namespace accel::cpu {

struct Version {
  std::vector<std::pair<ir::Id, bool>> outcomes;  ///< Of the tests that lead to it.
  ir::Ids values;
};

/// Nothing if there is no such test of a side that reads or is expensive, or if the versions would be many. No version
/// covers a lane that fails a check, or that is one of very few to pass a test.
std::vector<Version> find_versions(ir::Builder& builder, const ir::Ids& values, const LaneLoop& loop,
                                   const Tuning& tuning);

/// Statements that end the run where one of the versions' tests changes, and that define `test_name` for each.
/// `names` are those of the lane `i`.
std::string cut_at_tests(const ir::Kernel& kernel, const std::vector<Version>& versions, const LaneStrides& strides,
                         const codegen::Names& names);
std::string test_name(ir::Id test);

/// The largest pieces of some code that read memory, are the same for all lanes, and are needed by all or by none.
struct UniformReads {
  ir::Ids nodes;
  ir::Ids guarded;  ///< Each of those where it is needed, and else 0.
};
UniformReads uniform_reads(ir::Builder& builder, const ir::Ids& values, const LaneStrides& strides,
                           const codegen::Names& names);

}  // namespace accel::cpu
