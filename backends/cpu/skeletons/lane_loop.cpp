// A vector loop only notes that a fault happened. A slow copy of the code then finds the first, with its values.
#include "cpu/skeletons/lane_loop.hpp"

#include <algorithm>
#include <unordered_set>

#include "cpu/skeletons/checks.hpp"
#include "cpu/skeletons/lockstep.hpp"
#include "cpu/skeletons/pieces.hpp"
#include "cpu/skeletons/text.hpp"
#include "cpu/skeletons/versions.hpp"

namespace accel::cpu {
namespace {

using ir::Id;
using ir::Op;

class LaneLoopWriter {
 public:
  LaneLoopWriter(const ir::Kernel& kernel, ir::Builder& builder, const LaneLoop& loop, const Tuning& tuning)
      : kernel_(kernel),
        builder_(builder),
        loop_(loop),
        tuning_(tuning),
        code_(lift_checks(builder, loop, tuning)),
        survey_(survey(kernel.graph, code_.values, tuning)),
        strides_(kernel.graph, code_.roots(), loop.lane, tuning, loop.columns,
                 loop.step.empty() ? Stride::rising : Stride::varying) {}

  [[nodiscard]] std::string write(int function) const {
    codegen::Names names = given_names();
    const std::string invariants = hoist_indices(names);
    std::string head = cut_run(names);
    head += check_ends(names);
    LoopUse use = loop_.use;
    use.is_serial = !loop_.consume.empty();
    const LoopSchedule schedule = choose_loop(kernel_.graph, code_.values, strides_, names, use, tuning_);
    const bool lockstep = schedule.lockstep_lanes != 0;
    if (lockstep) {
      head = cat("end = min(end, begin + ", schedule.lockstep_lanes, ");\n", head,
                 write_lockstep(kernel_, builder_, code_.values, strides_, schedule.lockstep_lanes, names));
    }
    const bool watches = survey_.has_fault || survey_.has_loop;
    const std::vector<Version> versions =
        may_cut(use) ? find_versions(builder_, code_.values, loop_, tuning_) : std::vector<Version>{};
    const bool only_notes =
        !code_.checks.empty() || (watches && (schedule.vectorises || lockstep || !versions.empty()));
    std::string loop;
    if (versions.empty()) {
      loop = whole_loop(code_.values, strides_, schedule, names, watches && only_notes);
    } else {
      head += cut_at_tests(kernel_, versions, strides_, names);
      loop = versioned_loops(versions, names, use);
    }

    const std::string rank = cat(function, ", ", loop_.order);
    std::string body = "const Parameters a = parameters;\n" + loop_.setup + invariants;
    if (loop_.use.totals) body += loop_.counts ? "i32 sum = 0;\n" : loop_.record + " sum = identity();\n";
    if (only_notes) body += "FaultFlag all{host};\n";
    if (watches && !only_notes) body += cat("FaultReporter faults{host, ", rank, "};\n");
    body += head.empty() ? "const i64 begin = 0, end = n;\n" + loop
                         : braced("for (i64 begin = 0, end = n; begin < n; begin = end, end = n)", head + loop);
    if (only_notes && (survey_.has_fault || !code_.checks.empty())) body += fault_search(rank);
    if (loop_.use.totals) body += "return sum;\n";
    const bool inlines = schedule.may_inline && !only_notes;
    const std::string total = loop_.counts ? "i32" : loop_.record;
    return braced(
        cat(inlines ? "ACCEL_FN " : "ACCEL_OUTLINED ", loop_.use.totals ? total : "void", " ", loop_.name, "(",
            loop_.parameters, ", i64 n", has_out() ? cat(", const ", loop_.record, "::Columns out") : "", ") const"),
        body);
  }

 private:
  [[nodiscard]] bool has_out() const { return loop_.consume.empty() && !loop_.use.totals; }

  [[nodiscard]] codegen::Names given_names() const {
    codegen::Names names = loop_.fixed;
    names.insert(loop_.columns.begin(), loop_.columns.end());
    names[loop_.lane] = cat(loop_.start, " + i", loop_.step.empty() ? "" : " * ", loop_.step);
    return names;
  }

  [[nodiscard]] bool may_cut(const LoopUse& use) const {
    return !use.is_serial && !use.is_rare && !survey_.has_loop && loop_.step.empty() &&
           strides_.nodes().size() <= tuning_.loops.most_versioned_nodes;
  }

  /// The lanes that no version covers are few, or have failed.
  [[nodiscard]] std::string versioned_loops(const std::vector<Version>& versions, const codegen::Names& names,
                                            const LoopUse& use) const {
    std::string text;
    for (const Version& version : versions) {
      std::string condition = "true";
      for (const auto& [test, outcome] : version.outcomes) condition += (outcome ? " && " : " && !") + test_name(test);
      const LaneStrides strides(kernel_.graph, version.values, loop_.lane, tuning_, loop_.columns);
      const LoopSchedule schedule = choose_loop(kernel_.graph, version.values, strides, names, use, tuning_);
      const bool can_fail = survey(kernel_.graph, version.values, tuning_).has_fault;
      text += braced(cat("if (", condition, ")"),
                     whole_loop(version.values, strides, schedule, names, can_fail) + "continue;\n");
    }
    return cat(text, "ACCEL_SCALAR\n", last_loop(code_.values, names, survey_.has_fault));
  }

  /// LLVM takes a load out of a loop only if it sees that no store can change it.
  [[nodiscard]] std::string whole_loop(const ir::Ids& values, const LaneStrides& strides, const LoopSchedule& schedule,
                                       codegen::Names names, bool notes_faults) const {
    const bool hoists = schedule.vectorises && !survey_.has_loop;
    const auto [shared, guarded] = hoists ? uniform_reads(builder_, values, strides, names) : UniformReads{};
    const codegen::Code code = codegen::emit(kernel_, guarded, names, "shared");
    for (std::size_t k = 0; k < shared.size(); ++k) names[shared[k]] = code.values[k];
    const std::string loop = hint(schedule) + last_loop(values, names, notes_faults);
    return shared.empty() ? loop : braced("if (begin < end)", unindented(code.statements) + loop);
  }

  /// A narrow copy of the lane's index gets a counter of its own. LLVM would count in 64-bit lanes, and pack those.
  [[nodiscard]] codegen::Names with_narrow_counters(const ir::Ids& values, codegen::Names names) const {
    if (!loop_.step.empty()) return names;
    for (const Id id : ir::reachable(kernel_.graph, values, [&](Id k) { return !names.contains(k); })) {
      const ir::Node& node = kernel_.graph[id];
      if (node.op == Op::cast && node.operand() == loop_.lane && is_integer(node.type) && size_of(node.type) <= 4)
        names.try_emplace(id, cat(codegen::type_name(node.type), "(u32(", loop_.start, ") + u32(i))"));
    }
    return names;
  }

  [[nodiscard]] std::string last_loop(const ir::Ids& values, const codegen::Names& names, bool notes_faults) const {
    const codegen::Code code = emit_in_pieces(kernel_, builder_, values, with_narrow_counters(values, names), tuning_);
    std::string stores;
    for (std::size_t k = 0; k < code.values.size(); ++k) stores += cat("auto r", k, " = ", code.values[k], ";\n");
    const char* const store = loop_.use.totals ? "sum = combine(sum, {" : "out.set(i, {";
    const std::size_t kept = code.values.size() - loop_.stored;
    if (loop_.counts) return for_lanes(code.statements, stores + "sum += r0;\n", notes_faults);
    stores += loop_.consume.empty() ? cat(store, numbered("r", kept), "});\n") : loop_.consume;
    if (loop_.stored != 0) stores += cat(loop_.aside, ".set(i, {", numbered("r", loop_.stored, kept), "});\n");
    return for_lanes(code.statements, stores, notes_faults);
  }

  /// Computes before the loop the boundary rules that all lanes share. They have branches, which LLVM leaves inside,
  /// and it then takes their reads for gathers.
  std::string hoist_indices(codegen::Names& names) const {
    const ir::Graph& graph = kernel_.graph;
    std::unordered_set<Id> invariant;
    ir::Ids rules;
    for (const Id id : ir::reachable(graph, code_.roots(), [&](Id k) { return !names.contains(k); })) {
      const ir::Node& node = graph[id];
      const bool is_given = loop_.fixed.contains(id) || node.op == Op::constant || node.op == Op::argument;
      const bool is_derived = !names.contains(id) && ir::is_pure(node.op) &&
                              std::ranges::all_of(node.operands, [&](Id k) { return invariant.contains(k); });
      if ((is_given || is_derived) && id != loop_.lane) invariant.insert(id);
      if (is_derived && (node.op == Op::mirror_index || node.op == Op::wrap_index)) rules.push_back(id);
    }
    const codegen::Code code = codegen::emit(kernel_, rules, names, "rule");
    for (std::size_t k = 0; k < rules.size(); ++k) names[rules[k]] = code.values[k];
    return unindented(code.statements);
  }

  /// Ends the run where the first index wraps, and names each row and column by its value at the run's start.
  std::string cut_run(codegen::Names& names) const {
    if (strides_.splits().empty()) return "";
    ir::Ids roots;
    for (const Id id : strides_.splits()) {
      const Split split = as_split(kernel_.graph, kernel_.graph[id]).value();
      const Id column =
          kernel_.graph[id].op == Op::row_of ? builder_.binary(Op::column_of, split.index, split.extent) : id;
      roots.insert(roots.end(), {id, split.index, split.extent, column});
    }
    codegen::Names at_start = names;
    at_start[loop_.lane] = loop_.start + " + begin";
    const codegen::Code code = codegen::emit(kernel_, roots, at_start, "h");
    std::string text = unindented(code.statements);
    for (std::size_t k = 0; k < roots.size(); k += 4) {
      const bool is_row = kernel_.graph[roots[k]].op == Op::row_of;
      const bool is_rule =
          kernel_.graph[roots[k]].op == Op::clamp_index || kernel_.graph[roots[k]].op == Op::mirror_index;
      text += cat("end = begin + ", is_rule ? "rest_inside(" : "rest_of_row(",
                  comma_list(std::span(code.values).subspan(k + 1, 3)), ", end - begin);\n");
      names[roots[k]] = is_row ? code.values[k] : cat("i64(u64(", code.values[k], ") + u64(i - begin))");
    }
    return text;
  }

  /// A run that fails a check is not made. It and those after it get zeros.
  [[nodiscard]] std::string check_ends(const codegen::Names& names) const {
    std::string text;
    for (const EndChecks& checks : code_.checks) {
      const codegen::Code code = codegen::emit(kernel_, checks.conditions, names);
      std::string test = "true";
      for (const std::string& value : code.values) test += " & " + value;
      text +=
          cat("if (!holds_at_ends(begin, end, [&](i64 i) ACCEL_INLINED {\n  FaultFlag& faults = all;\n",
              code.statements, "  return ", test, ";\n})) {\n  all.site = ", checks.site + 1, ";\n",
              has_out() ? "  clear(out.from(begin), n - begin);\n" : "",
              loop_.stored != 0 ? cat("  clear(", loop_.aside, ".from(begin), n - begin);\n") : "", "  break;\n}\n");
    }
    return text;
  }

  static std::string hint(const LoopSchedule& schedule) {
    if (!schedule.vectorises) return schedule.interleaving > 1 ? "ACCEL_UNROLLED\n" : "ACCEL_SCALAR\n";
    return cat(
        schedule.sets_width ? cat("ACCEL_WIDTH(", schedule.most_lanes, ") ") : "",
        schedule.interleaving > 1 ? cat("ACCEL_INTERLEAVED(", schedule.interleaving, ")\n") : "ACCEL_INDEPENDENT\n");
  }

  [[nodiscard]] std::string fault_search(const std::string& rank) const {
    const std::string search = cat("const Parameters& a = parameters;\nFaultSearch faults{{host, ", rank, "}};\n",
                                   "do for (i64 i = 0; i < n && faults.start_element(); ++i) {\n",
                                   codegen::emit(kernel_, loop_.values, given_names()).statements,
                                   "} while (faults.start_again());\nfaults.insist(all);\n");
    return cat("if (all.site != 0 && host.wants(host, ", rank, ")) [=, this]() ACCEL_RARELY_RUN {\n", indented(search),
               "}();\n");
  }

  const ir::Kernel& kernel_;
  ir::Builder& builder_;
  const LaneLoop& loop_;
  const Tuning& tuning_;
  CheckedCode code_;
  Survey survey_;
  LaneStrides strides_;
};

}  // namespace

std::string write_lane_loop(const ir::Kernel& kernel, ir::Builder& builder, const LaneLoop& loop, int function,
                            const Tuning& tuning) {
  return LaneLoopWriter(kernel, builder, loop, tuning).write(function);
}

Id guard_of(ir::Builder& builder, const codegen::Scopes& scopes, codegen::ScopeId scope, Id mask) {
  ir::Ids conditions;
  for (; scopes[scope].kind == codegen::Scope::Kind::guard; scope = scopes[scope].parent) {
    const Id test = scopes[scope].node;
    conditions.push_back(scopes[scope].polarity ? test : builder.make(Op::bit_not, ir::Type::boolean, {test}));
  }
  for (; !conditions.empty(); conditions.pop_back()) {
    mask = mask == ir::no_id ? conditions.back() : builder.select(mask, conditions.back(), builder.boolean(false));
  }
  return mask;
}

}  // namespace accel::cpu
