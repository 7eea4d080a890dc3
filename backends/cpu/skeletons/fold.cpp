// The fold and row skeletons.
#include <array>

#include "analysis/choosing.hpp"
#include "cpu/schedule/forms.hpp"
#include "cpu/skeletons/generator.hpp"
#include "cpu/skeletons/source.hpp"

namespace accel::cpu {
namespace {

using ir::Id;
using ir::Ids;

using enum FoldLanes;

/// Gives the code the totals of its row, or of each lane's row.
void name_totals(LaneLoop& loop, const Ids& totals, bool for_each_lane) {
  if (totals.empty()) return;
  loop.setup = cat("const auto totals = known.", for_each_lane ? "from" : "get", "(row - first_row);\n");
  name_leaves(for_each_lane ? loop.columns : loop.fixed, totals, "totals.v", for_each_lane ? "[i]" : "");
}

/// Testing elements against the total costs less than a tree of them, and an operator that chooses seldom takes one.
/// A probe may leave out some of an element's leaves, so they must not be able to fail.
bool gains_by_probes(const ir::Graph& graph, const ir::Reduction& stage, const Tuning& tuning) {
  if (stage.combiner.commutes || !analysis::only_chooses(graph, stage.combiner)) return false;
  Ids roots = stage.elements;
  ir::append(roots, stage.combiner.results);
  const Survey code = survey(graph, roots, tuning);
  return !code.has_fault && !code.has_loop && !code.has_function;
}

bool compares_several_leaves(ir::Builder& b, const ir::Combiner& combiner) {
  const Id changes = analysis::may_change_left(b, combiner);
  const Ids parts = ir::reachable(b.graph(), Ids{changes});
  return std::ranges::count_if(combiner.right, [&](Id leaf) { return std::ranges::count(parts, leaf) != 0; }) > 1;
}

void write_probe(Source& source, const char* name, Id condition, const ir::Combiner& combiner, LaneLoop elements) {
  ir::Builder& b = source.builder();
  ir::Substitution operands;
  for (std::size_t k = 0; k < combiner.right.size(); ++k) operands[combiner.right[k]] = elements.values[k];
  const Id change = b.cast(ir::Type::i32, condition);
  elements.values = ir::substitute(b, Ids{change}, operands);
  elements.name = name;
  elements.parameters = "i64 row, i64 position, const Element total";
  name_leaves(elements.fixed, combiner.left, "total.v");
  elements.use.totals = true;
  elements.counts = true;
  source.loop(elements);
}

Ids combined_with(ir::Builder& b, const ir::Combiner& combiner, const Ids& elements) {
  ir::Substitution operands;
  for (std::size_t k = 0; k < combiner.right.size(); ++k) operands[combiner.right[k]] = elements[k];
  return ir::fuse_summands(b, combiner.left, elements, ir::substitute(b, combiner.results, operands));
}

/// Has the loop give its values if `fresh`, and else what they make of the totals `so_far`.
void accumulate(ir::Builder& b, const ir::Combiner& combiner, LaneLoop& loop) {
  const Id fresh = b.parameter(b.binder(), ir::Type::boolean, 0);
  loop.fixed[fresh] = "fresh";
  name_leaves(loop.columns, combiner.left, "so_far.v", "[i]");
  const Ids combined = combined_with(b, combiner, loop.values);
  for (std::size_t k = 0; k < combined.size(); ++k) loop.values[k] = b.select(fresh, loop.values[k], combined[k]);
}

/// Short code would spend most of its time on loading and storing the totals.
Int positions_to_jam(const ir::Graph& graph, const ir::Reduction& stage, Id row, const Tuning& tuning) {
  Ids roots = stage.elements;
  ir::append(roots, stage.combiner.results);
  const Survey code = survey(graph, roots, tuning);
  const bool is_short = !code.has_fault && !code.has_loop && !code.has_function && code.cost <= tuning.loops.short_body;
  return is_short && LaneStrides(graph, roots, row, tuning).gathers().empty() ? tuning.fold.jammed_positions : 1;
}

/// Combines the totals with several positions in turn, so that they get the same bits.
void write_jammed(Source& source, const ir::Reduction& stage, Int jam, LaneLoop loop) {
  ir::Builder& b = source.builder();
  loop.name = "jammed";
  loop.parameters = "i64 row, i64 position, const Element::Columns so_far";
  loop.use.is_always_long = false;
  name_leaves(loop.columns, stage.combiner.left, "so_far.v", "[i]");
  const Ids step = combined_with(b, stage.combiner, stage.elements);
  loop.values = stage.combiner.left;
  for (Int k = 0; k < jam; ++k) {
    const Id position = b.variable(ir::Variable(b.graph(), stage.position).extent());
    loop.fixed[position] = cat("(position + ", k, ")");
    ir::Substitution moved{{stage.position, position}};
    for (std::size_t leaf = 0; leaf < step.size(); ++leaf) moved[stage.combiner.left[leaf]] = loop.values[leaf];
    loop.values = ir::substitute(b, step, std::move(moved));
  }
  source.loop(loop);
}

void write_columns(Source& source, const ir::RowKernel& shape) {
  source.flag("has_columns", shape.columns.has_value());
  source.extent("band", shape.columns ? shape.band : source.builder().integer(1));
  if (!shape.columns) return;
  const ir::Reduction& columns = *shape.columns;
  source.record("Column", types_of(source.graph(), columns.elements));
  source.member(cat("ACCEL_FN Column::Columns column_outputs() const { return {",
                    numbered("parameters.out", columns.elements.size(), shape.values.size() + shape.row_values.size()),
                    "}; }\n"));
  LaneLoop loop{.name = "add_to_columns",
                .parameters = "i64 row, bool fresh, const Column::Columns so_far",
                .lane = columns.position,
                .start = "0",
                .fixed = {{shape.row, "row"}},
                .values = columns.elements,
                .record = "Column",
                .order = "row"};
  name_totals(loop, totals_of(shape), false);
  accumulate(source.builder(), columns.combiner, loop);
  source.loop(loop);
}

void write_stage(Source& source, const ir::RowKernel& shape, const ir::Reduction& stage, const Ids& earlier,
                 const Ids& stored, FoldLanes lanes, Int tile, const Tuning& tuning) {
  ir::Builder& b = source.builder();
  const Types element = types_of(source.graph(), stage.elements);
  source.record("Element", element);
  source.flag("commutes", stage.combiner.commutes);
  source.constant("tile", tile);
  source.member(cat("ACCEL_FN Element::Columns totals() const { return {",
                    numbered("known.v", element.size(), earlier.size()), "}; }\n"));

  LaneLoop loop{.name = "elements",
                .parameters = "i64 row, i64 position, bool fresh, const Element::Columns so_far",
                .lane = stage.position,
                .start = "position",
                .fixed = {{shape.row, "row"}},
                .values = stage.elements,
                .record = "Element",
                .order = "i64(u64(row) * u64(length()) + u64(position))"};
  if (lanes == across_rows) {
    loop.lane = shape.row;
    loop.start = "row";
    loop.fixed = {{stage.position, "position"}};
    loop.use.is_always_long = bytes_of(element) >= 4;
  } else if (lanes == over_short_rows) {
    FlatElements flat = flatten(b, shape, stage);
    loop.lane = flat.index;
    loop.values = std::move(flat.values);
    source.prefetch(loop.values, [&](Id index) { return index == loop.lane; });
  }
  name_totals(loop, earlier, lanes == across_rows);
  const bool probes = lanes == along_positions && stored.empty() && gains_by_probes(source.graph(), stage, tuning);
  source.flag("probes", probes);
  const Id reaches =
      probes && compares_several_leaves(b, stage.combiner) ? analysis::may_reach_left(b, stage.combiner) : ir::no_id;
  source.flag("probes_roughly", reaches != ir::no_id);
  if (reaches != ir::no_id) write_probe(source, "may_reach", reaches, stage.combiner, loop);
  if (probes) write_probe(source, "may_change", analysis::may_change_left(b, stage.combiner), stage.combiner, loop);
  const Int jam =
      lanes == across_rows && stored.empty() ? positions_to_jam(source.graph(), stage, shape.row, tuning) : 1;
  source.constant("jam", jam);
  if (jam > 1) write_jammed(source, stage, jam, loop);
  if (lanes == along_positions && reduces(source.graph(), stage.combiner)) {
    loop.name = "total";
    loop.parameters = "i64 row, i64 position";
    loop.use.totals = true;
  } else if (lanes == across_rows || (lanes == along_positions && stage.combiner.commutes)) {
    accumulate(b, stage.combiner, loop);
  }
  if (!stored.empty()) {
    loop.setup += "const auto aside = side_outputs().from(position);\n";
    loop.aside = "aside";
    loop.stored = stored.size();
    ir::append(loop.values, stored);
  }
  source.loop(loop);
  source.combine("Element", stage.combiner);
}

std::string folds_source(const Source::Job& job, const ir::RowKernel& shape, Id actual_length, const Ids& stored,
                         const FoldSchedule& schedule) {
  const bool shares_rows = std::holds_alternative<ir::FoldKernel>(job.kernel.skeleton);
  const bool writes_positions = shape.position != ir::no_id;
  Source source(job, shape.values.size());
  if (const Ids& side = stored.empty() ? shape.row_values : stored; !side.empty()) {
    source.record("Side", types_of(source.graph(), side));
    source.member(cat("ACCEL_FN Side::Columns side_outputs() const { return {",
                      numbered("parameters.out", side.size(), shape.values.size()), "}; }\n"));
  }
  source.flag("has_row_values", !shape.row_values.empty());
  Ids work = writes_positions ? shape.values : stored;
  for (const ir::Reduction& stage : shape.stages) work.insert(work.end(), stage.elements.begin(), stage.elements.end());
  source.cost(work);
  source.member(cat("static constexpr Lanes lanes = Lanes::",
                    std::array{"positions", "rows", "short_rows"}.at(static_cast<std::size_t>(schedule.lanes)), ";\n"));
  source.constant("block", schedule.block);
  source.flag("shares_rows", shares_rows);
  source.flag("writes_positions", writes_positions);
  source.extent("rows", shape.rows);
  source.extent("length", actual_length);
  source.record("Totals", types_of(source.graph(), totals_of(shape)));
  source.member("Totals::Columns known{};\ni64 first_row = 0;\n");

  LaneLoop values{.name = "values",
                  .parameters = "i64 row",
                  .lane = shape.row,
                  .start = "row",
                  .values = shape.values,
                  .order = "row"};
  if (!shape.row_values.empty()) {
    LaneLoop rows = values;
    rows.name = "row_values";
    rows.values = shape.row_values;
    rows.record = "Side";
    name_totals(rows, totals_of(shape), true);
    source.last_loop(rows);
  }
  if (writes_positions) {
    values.parameters = "i64 row, i64 position";
    values.lane = shape.position;
    values.start = "position";
    values.fixed[shape.row] = "row";
    values.order = "row * length() + position";
  }
  name_totals(values, totals_of(shape), !writes_positions);
  source.last_loop(values);
  write_columns(source, shape);

  Ids earlier;
  for (std::size_t k = 0; k < shape.stages.size(); ++k) {
    const ir::Reduction& stage = shape.stages[k];
    source.derived_class(cat("Stage", k));
    write_stage(source, shape, stage, earlier, stored, schedule.lanes, schedule.tiles[k], job.tuning);
    earlier.insert(earlier.end(), stage.totals.begin(), stage.totals.end());
  }
  return std::move(source).finish(
#include "embedded/cpu_fold.inc"
      , cat(shares_rows ? "run_fold<" : "run_rows<", numbered("Stage", shape.stages.size()), ">(kernel);"));
}

}  // namespace

std::string generate(const Source::Job& job, const ir::FoldKernel& fold, const FoldSchedule& schedule) {
  return folds_source(job, as_rows(fold), fold.length.actual, fold.stored, schedule);
}

std::string generate(const Source::Job& job, const ir::RowKernel& rows, const FoldSchedule& schedule) {
  return folds_source(job, rows, rows.length, {}, schedule);
}

}  // namespace accel::cpu
