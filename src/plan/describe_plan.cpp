// A plan as a count, as text and as a Graphviz graph.
#include <algorithm>
#include <unordered_set>

#include "analysis/accesses.hpp"
#include "ir/print.hpp"
#include "plan/plan.hpp"

namespace accel::plan {
namespace {

std::vector<std::pair<const char*, const Block*>> blocks_of(const Step& step) {
  if (const auto* loop = std::get_if<LoopStep>(&step.action)) {
    return {{"test", &loop->test}, {"invariants", &loop->invariants}, {"body", &loop->body}};
  }
  if (const auto* branch = std::get_if<BranchStep>(&step.action))
    return {{"then", &branch->chosen}, {"else", &branch->otherwise}};
  return {};
}

std::string title_of(const Plan& plan, const Step& step) {
  if (const auto* launch = std::get_if<LaunchStep>(&step.action)) {
    return std::string(ir::skeleton_name(*plan.kernels[launch->kernel])) + " kernel " + std::to_string(launch->kernel);
  }
  if (const auto* call = std::get_if<CallStep>(&step.action)) return ir::signature_of(call->target.callee).name;
  return std::holds_alternative<LoopStep>(step.action) ? "loop" : "branch";
}

/// As a string of the DOT language holds it, in which `&` starts an entity.
std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char each : text) {
    if (each == '"' || each == '\\') escaped += '\\';
    escaped += each;
    if (each == '&') escaped += "amp;";
  }
  return escaped;
}

bool is_name_of_input(const ir::Name& name, const Graph& graph, Id id) {
  const auto input = ir::match<ir::Input>(graph, id);
  return input && name.input == input->position();
}

std::string reference_list(const Graph& graph, const Ids& ids) {
  std::string text;
  for (const Id id : ids) text += (text.empty() ? "" : ", ") + ir::reference_to(graph, id);
  return "(" + text + ")";
}

const char* text_of(Carry carry) {
  switch (carry) {
    case Carry::unchanged: return "unchanged";
    case Carry::in_place: return "in place";
    case Carry::swapped: return "swapped";
    default: return "handed on";
  }
}

const char* text_of(Repetition repetition) {
  switch (repetition) {
    case Repetition::same_launches: return "the same launches";
    case Repetition::varying_launches: return "varying launches";
    default: return "interrupted by the host";
  }
}

using ScheduleOf = std::function<std::string(const Step&)>;

class PlanPrinter {
 public:
  PlanPrinter(const Plan& plan, const ScheduleOf& schedule_of, const ir::Sites* sites)
      : plan_(plan), schedule_of_(schedule_of), sites_(sites) {}

  std::string print() {
    line("", "steps");
    print_block(plan_.main, "  ");
    print_overwritable_inputs();
    if (sites_ != nullptr && !sites_->names.empty()) print_names();
    Ids host = ir::reachable(plan_.graph, scalars_, [&](Id id) { return ir::is_scalar_code(plan_.graph, id); });
    std::erase_if(host, [&](Id id) { return !ir::is_scalar_code(plan_.graph, id); });
    text_ += "host\n" + ir::to_text(plan_.graph, host);
    for (std::size_t k = 0; k < plan_.kernels.size(); ++k)
      text_ += "kernel " + std::to_string(k) + ": " + ir::to_text(*plan_.kernels[k]) +
               analysis::describe_accesses(*plan_.kernels[k]);
    return std::move(text_);
  }

 private:
  void line(const std::string& indent, const std::string& text) { text_ += indent + text + '\n'; }
  [[nodiscard]] std::string name(Id id) const { return ir::reference_to(plan_.graph, id); }
  [[nodiscard]] std::string list(const Ids& ids) const { return reference_list(plan_.graph, ids); }

  void print_block(const Block& block, const std::string& indent) {
    for (const Step& step : block.steps) {
      std::string head = list(step.defines) + " = " + title_of(plan_, step) + " reads" + list(step.uses);
      const auto* launch = std::get_if<LaunchStep>(&step.action);
      const auto* call = std::get_if<CallStep>(&step.action);
      if (launch != nullptr || call != nullptr) {
        const Ids& scalars = launch != nullptr ? launch->scalars : call->scalars;
        head += " scalars" + list(scalars);
        append(scalars_, scalars);
      }
      line(indent, head + " frees" + list(step.releases));
      append(scalars_, step.checks);
      if (launch != nullptr) print_launch(block, step, *launch, indent + "  ");
      if (const std::string schedule = schedule_of_ ? schedule_of_(step) : ""; !schedule.empty())
        line(indent + "  ", "schedule: " + schedule);
      if (const auto* loop = std::get_if<LoopStep>(&step.action)) print_rounds(*loop, indent + "  ");
      for (const auto& [title, inner] : blocks_of(step)) {
        line(indent + "  ", std::string(title) + ':');
        print_block(*inner, indent + "    ");
      }
      if (const auto* loop = std::get_if<LoopStep>(&step.action); loop != nullptr && loop->blocking) {
        line(indent + "  ", "or " + name(loop->blocking->rounds) + " rounds at once:");
        print_block(loop->blocking->body, indent + "    ");
      }
    }
    line(indent, "give" + list(block.results));
    append(scalars_, block.results);
  }

  [[nodiscard]] std::string place_of(const Step& step) const {
    return sites_ == nullptr ? "" : ir::location_suffix(sites_->of_operation(step.origin).location, false);
  }

  [[nodiscard]] std::string reason_to_copy(const Block& block, const Step& step, Id array) const {
    const auto last = std::ranges::find_if(block.steps.rbegin(), block.steps.rend(), [&](const Step& other) {
      return std::ranges::count(other.uses, array) != 0;
    });
    if (&*last != &step) return "which a later step reads" + place_of(*last);
    return plan_.graph[array].op == Op::input ? "which is an input, unless it is given up"
                                              : "which is needed after this block";
  }

  void print_launch(const Block& block, const Step& step, const LaunchStep& launch, const std::string& indent) {
    for (const Id input : copies_defaults(plan_, launch) ? launch.inputs : Ids{}) {
      if (plan_.graph[input].op == Op::input || std::ranges::count(launch.outputs, input, &KernelOutput::donor) == 0)
        line(indent,
             "whole-array copy" + place_of(step) + " from " + name(input) + ", " + reason_to_copy(block, step, input));
    }
    for (const KernelOutput& output : launch.outputs) {
      if (output.donor != no_id && plan_.graph[output.donor].op != Op::input)
        line(indent, "in place: " + name(output.array) + " over " + name(output.donor));
    }
  }

  void print_rounds(const LoopStep& loop, const std::string& indent) {
    for (const auto& [parameter, next, carry] : loop.carried)
      line(indent, "carries: " + name(parameter) + " <- " + name(next) + ", " + text_of(carry));
    if (!loop.invariant_arrays.empty()) line(indent, "loop-invariant: " + list(loop.invariant_arrays));
    line(indent, std::string("rounds: ") + text_of(loop.repetition) +
                     (loop.blocking ? ", may be temporally blocked" : "") +
                     (loop.flag != no_id ? ", tested on the device" : ""));
  }

  void print_overwritable_inputs() {
    Ids inputs;
    for (Id id = 0; id < plan_.graph.size(); ++id) {
      const auto input = ir::match<ir::Input>(plan_.graph, id);
      if (input && plan_.may_overwrite[input->position()]) inputs.push_back(id);
    }
    if (!inputs.empty()) line("  ", "the result may overwrite" + list(inputs));
  }

  void print_names() {
    line("", "names");
    for (const ir::Name& named : sites_->names) {
      Ids arrays;
      for (Id id = 0; named.input && id < plan_.graph.size(); ++id) {
        if (is_name_of_input(named, plan_.graph, id)) arrays.push_back(id);
      }
      for_each_step(plan_.main, [&](const Step& step) {
        if (named.work != no_id && step.origin == named.work) append(arrays, step.defines);
      });
      line("  ", ir::in_quotes(named.text) + (arrays.empty() ? " has no step of its own" : " is in " + list(arrays)));
    }
  }

  const Plan& plan_;
  const ScheduleOf& schedule_of_;
  const ir::Sites* sites_;
  std::string text_;
  Ids scalars_;  ///< That the host evaluates.
};

}  // namespace

bool copies_defaults(const Plan& plan, const LaunchStep& launch) {
  const ir::Kernel& kernel = *plan.kernels[launch.kernel];
  const auto* map = std::get_if<ir::MapKernel>(&kernel.skeleton);
  return launch.sets_defaults && map != nullptr &&
         std::ranges::all_of(map->values, [&](Id id) { return kernel.graph[id].op == Op::read; });
}

void for_each_step(const Block& block, const std::function<void(const Step&)>& visit) {
  for (const Step& step : block.steps) {
    visit(step);
    for (const auto& [name, inner] : blocks_of(step)) for_each_step(*inner, visit);
  }
}

int count_skeletons(const Plan& plan) {
  const auto is_free = [&](const KernelOutput& output) {
    return output.copies_donor && plan.graph[output.donor].op != Op::input;
  };
  int count = 0;
  for_each_step(plan.main, [&](const Step& step) {
    const auto* launch = std::get_if<LaunchStep>(&step.action);
    const bool is_pass = launch != nullptr && launch->is_pass && !std::ranges::all_of(launch->outputs, is_free);
    count += is_pass || std::holds_alternative<CallStep>(step.action) ? 1 : 0;
  });
  return count;
}

std::string to_text(const Plan& plan, const ScheduleOf& schedule_of, const ir::Sites* sites) {
  return PlanPrinter(plan, schedule_of, sites).print();
}

std::string to_dot(const Plan& plan, const ir::Sites& sites) {
  std::string text = "digraph accel {\n";
  std::unordered_set<Id> drawn;
  const auto array = [&](Id id) {
    std::string name = "a" + std::to_string(id);
    const Node& node = plan.graph[id];
    if (drawn.insert(id).second) {
      std::string called;
      for (const ir::Name& each : sites.names) {
        if (is_name_of_input(each, plan.graph, id)) called += ' ' + ir::in_quotes(each.text);
      }
      text += "  " + name + " [shape=plaintext, label=\"" + (node.op == Op::input ? "input " : "") +
              ir::name_of(node.type) + (node.is_array ? "[]" : "") + dot_text(called) + "\"];\n";
    }
    return name;
  };
  const auto edge = [&](const std::string& from, const std::string& to) { text += "  " + from + " -> " + to + ";\n"; };
  std::size_t steps = 0;
  for_each_step(plan.main, [&](const Step& step) {
    const std::string name = "s" + std::to_string(steps++);
    const char* operation = sites.of_operation(step.origin).operation;
    text += "  " + name + " [shape=box, label=\"" + title_of(plan, step) +
            (operation != nullptr ? std::string("\\n") + operation : "") + dot_text(sites.names_of(step.origin)) +
            "\"];\n";
    for (const Id id : step.uses) edge(array(id), name);
    for (const Id id : step.defines) edge(name, array(id));
  });
  return text + "}\n";
}

}  // namespace accel::plan
