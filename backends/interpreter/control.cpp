// Loops and branches.
#include <algorithm>

#include "interpreter/tasks.hpp"

namespace accel::interpreter {
namespace {

void collect(const Machine& machine, std::span<const Id> nodes, std::vector<Value>& values) {
  values.resize(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) values[k] = machine.value(nodes[k]);
}

/// For the results of work that another backend may rightly have done a different number of times.
void make_unknown(std::vector<Value>& values) {
  for (Value& value : values) {
    value.scalar.doubt = unknown;
    if (!value.array) continue;
    auto copy = std::make_shared<Array>(*value.array);
    copy->add_doubt(unknown);
    value.array = std::move(copy);
  }
}

}  // namespace

Task run_loop(Machine& machine, Id id) {
  const bool of_arrays = machine[id].op == Op::loop;
  const Id first = machine[id].operands[0];
  const Id body = machine[id].operands[1];
  const Id test = machine.graph().results_of(body)[0];
  const std::span<const Id> next = machine.graph().results_of(body).subspan(1);

  co_yield first;
  std::vector<Value>& state = machine.results(id);
  collect(machine, machine[first].operands, state);
  bool doubtful = false;
  while (true) {
    std::ranges::copy(state, machine.rebind(body, state.size()).begin());
    co_yield Demand{test, of_arrays};
    doubtful = doubtful || machine.scalar(test).doubt != 0;
    if (!machine.scalar(test).truth()) break;
    for (const Id value : next) co_yield Demand{value, of_arrays};
    collect(machine, next, state);
    if (of_arrays) machine.end_round(body);
  }
  machine.rebind(body, 0);
  if (of_arrays) machine.end_round(body);
  if (doubtful) make_unknown(state);
}

Task run_branch(Machine& machine, Id id) {
  const ir::Ids& operands = machine[id].operands;
  co_yield operands[0];
  const Scalar condition = machine.scalar(operands[0]);
  const Id side = operands[condition.truth() ? 1 : 2];
  co_yield with_array_work(side);
  collect(machine, machine[side].operands, machine.results(id));
  if (condition.doubt != 0) make_unknown(machine.results(id));
}

}  // namespace accel::interpreter
