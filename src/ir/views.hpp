// Typed views of nodes: the names of their operands, and what each node means. `Builder` has a factory for each.
//
// An array is flat and holds one primitive; shapes and tuples exist only in the front end. Sizes and indices are i64.
// A combiner is lambda(k left parameters, k right parameters -> k values).
#pragma once

#include "ir/callees.hpp"
#include "ir/graph.hpp"

namespace accel::ir {

[[noreturn]] void throw_wrong_view(const Node& node);

/// Valid while the graph and the node are. The node need not be in the graph, but its operands are.
template <Op... ops>
class View {
 public:
  View(const Graph& graph, const Node& node) : graph_(&graph), node_(&node) {
    if (!accepts(node.op)) throw_wrong_view(node);
  }
  View(const Graph& graph, Id id) : View(graph, graph[id]) {}
  View(const Graph& graph, Node&& node) = delete;

  static bool accepts(Op op) { return ((op == ops) || ...); }
  [[nodiscard]] Op op() const { return node_->op; }
  [[nodiscard]] Type type() const { return node_->type; }

 protected:
  [[nodiscard]] Id at(std::size_t k) const { return node_->operands[k]; }
  [[nodiscard]] IdSpan from(std::size_t k) const { return IdSpan(node_->operands).subspan(k); }
  [[nodiscard]] std::uint64_t imm() const { return node_->imm; }
  /// A lambda that an empty tuple may stand in for; else `no_id`.
  [[nodiscard]] Id optional_lambda(std::size_t k) const { return (*graph_)[at(k)].op == Op::lambda ? at(k) : no_id; }

  const Graph* graph_;
  const Node* node_;
};

/// The view of a node, if it is of that kind.
template <class V>
std::optional<V> match(const Graph& graph, Id id) {
  return V::accepts(graph[id].op) ? std::optional<V>(std::in_place, graph, id) : std::nullopt;
}

// Values and structure.

/// A number of the run, or of a kernel's launch.
struct Argument : View<Op::literal, Op::argument> {
  using View::View;
  [[nodiscard]] std::size_t position() const { return imm(); }
};

/// An array of the run, or of a kernel's launch.
struct Input : View<Op::input> {
  using View::View;
  [[nodiscard]] std::size_t position() const { return imm(); }
  /// A kernel may not know it: `no_id`.
  [[nodiscard]] Id size() const { return from(0).empty() ? no_id : at(0); }
};

/// A variable of the lambda with this binder. An `index` is its slot 0.
struct Variable : View<Op::index, Op::parameter> {
  using View::View;
  [[nodiscard]] Id binder() const { return at(0); }
  [[nodiscard]] std::size_t slot() const { return imm(); }
  /// An index runs over 0..extent-1, and an array has this size. Any other has `no_id`.
  [[nodiscard]] Id extent() const { return from(1).empty() ? no_id : at(1); }
};

/// One of the results of a loop, a fold or array work.
struct Result : View<Op::result> {
  using View::View;
  [[nodiscard]] Id owner() const { return at(0); }
  [[nodiscard]] std::size_t slot() const { return imm(); }
};

// Index arithmetic.

/// row * width + column. Promises 0 <= row and 0 <= column < width.
struct Ravel : View<Op::ravel> {
  using View::View;
  [[nodiscard]] Id row() const { return at(0); }
  [[nodiscard]] Id column() const { return at(1); }
  [[nodiscard]] Id width() const { return at(2); }
};

/// position / width, or position % width. Promises 0 <= position and 0 < width.
struct Unravel : View<Op::row_of, Op::column_of> {
  using View::View;
  [[nodiscard]] bool is_row() const { return op() == Op::row_of; }
  [[nodiscard]] Id position() const { return at(0); }
  [[nodiscard]] Id width() const { return at(1); }
};

/// The index brought into 0..extent-1 by a boundary rule. Promises 0 < extent.
struct BoundaryRule : View<Op::clamp_index, Op::mirror_index, Op::wrap_index> {
  using View::View;
  [[nodiscard]] Id index() const { return at(0); }
  [[nodiscard]] Id extent() const { return at(1); }
};

/// 0 <= index < extent, for an extent that is not negative.
struct InRange : View<Op::in_range> {
  using View::View;
  /// Marks a test of `axis - start`, and promises that this part of the axis lies within it.
  static constexpr std::uint64_t of_part = 1;
  [[nodiscard]] bool is_of_part() const { return imm() == of_part; }
  [[nodiscard]] Id index() const { return at(0); }
  [[nodiscard]] Id extent() const { return at(1); }
};

/// Marks an integer `divide` whose value matters only where it leaves no remainder.
inline constexpr std::uint64_t exact_division = 1;

/// The value. Promises 0 <= value <= bound, so that memory can be set aside without waiting for the value.
struct Bounded : View<Op::bounded> {
  using View::View;
  [[nodiscard]] Id value() const { return at(0); }
  [[nodiscard]] Id bound() const { return at(1); }
};

// Scalar control.

/// Only the chosen side is evaluated.
struct Select : View<Op::select> {
  using View::View;
  [[nodiscard]] Id condition() const { return at(0); }
  [[nodiscard]] Id if_true() const { return at(1); }
  [[nodiscard]] Id if_false() const { return at(2); }
  [[nodiscard]] Id side(bool chosen) const { return chosen ? if_true() : if_false(); }
  /// Whether the run fails unless the condition holds.
  [[nodiscard]] bool is_check() const { return (*graph_)[if_false()].op == Op::fault; }
  /// Whether a run may succeed without one of the sides.
  [[nodiscard]] bool is_guard() const { return !is_check() && if_true() != if_false(); }
};

/// Fails the run with its site's error. It has any type; compiled code carries on with zero.
struct Fault : View<Op::fault> {
  using View::View;
  [[nodiscard]] std::size_t site() const { return imm(); }
  [[nodiscard]] IdSpan shown() const { return from(0); }
};

/// The value if the condition holds, else the site's error. It is a shape check: unless it depends on a variable of
/// scalar code, a `branch` guards it and a `select` does not.
struct Require : View<Op::require> {
  using View::View;
  /// A boolean, or a tuple of checks.
  [[nodiscard]] Id condition() const { return at(0); }
  [[nodiscard]] Id value() const { return at(1); }
  [[nodiscard]] IdSpan shown() const { return from(2); }
  [[nodiscard]] std::size_t site() const { return imm(); }
};

struct Read : View<Op::read> {
  using View::View;
  /// Marks a read of a kernel that is in range for all values of its variables, as the whole program's extents showed.
  static constexpr std::uint64_t proved = 1;
  [[nodiscard]] bool is_proved() const { return imm() == proved; }
  [[nodiscard]] Id array() const { return at(0); }
  [[nodiscard]] Id index() const { return at(1); }
};

/// A while loop with a result for each part of its state. An `iterate` is scalar code; a `loop` is run from the host,
/// and its state has arrays, and scalars for extents and counters.
struct Loop : View<Op::iterate, Op::loop> {
  using View::View;
  enum : std::uint8_t { first_at, body_at };
  [[nodiscard]] Id first_tuple() const { return at(first_at); }
  [[nodiscard]] IdSpan first() const { return (*graph_)[first_tuple()].operands; }
  /// lambda(the state -> test, next state).
  [[nodiscard]] Id body() const { return at(body_at); }
  [[nodiscard]] Id binder() const { return graph_->binder_of(body()); }
  [[nodiscard]] Id test() const { return graph_->results_of(body()).front(); }
  /// Evaluated only where the test holds.
  [[nodiscard]] IdSpan next() const { return graph_->results_of(body()).subspan(1); }
};

/// How a fold comes to run.
enum class FoldKind : std::uint8_t {
  unplaced,
  parallel,  ///< Spread over threads. It is the only fold of its `generate`.
  uniform,   ///< Its length and its combiner are the same for all elements around it, so it could be spread.
  varying,   ///< One of those was written to depend on an element.
  tiled,     ///< As `parallel`, and a contraction that is large enough for a kernel of that kind.
};

/// The k totals of a fold. It keeps order; the seed enters once, on the left; with no seed and no element, zeros.
struct Reduce : View<Op::reduce> {
  using View::View;
  enum : std::uint8_t { length_at, elements_at, combiner_at, seeds_at };
  [[nodiscard]] Id length() const { return at(length_at); }
  /// lambda(index -> k values).
  [[nodiscard]] Id elements() const { return at(elements_at); }
  [[nodiscard]] Id binder() const { return graph_->binder_of(elements()); }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(elements()); }
  [[nodiscard]] Id combiner() const { return at(combiner_at); }
  [[nodiscard]] Id seed_tuple() const { return at(seeds_at); }
  /// k values, or none.
  [[nodiscard]] IdSpan seeds() const { return (*graph_)[seed_tuple()].operands; }
  [[nodiscard]] FoldKind kind() const { return static_cast<FoldKind>(imm()); }
};

/// An ACCEL_FUNCTION of the arguments.
struct Function : View<Op::function> {
  using View::View;
  /// Among the user's functions; see user_functions.hpp.
  [[nodiscard]] std::size_t number() const { return imm(); }
  [[nodiscard]] IdSpan arguments() const { return from(0); }
};

// Array work. Each has several results.

/// The tuple of checks that `lift_checks` gives array work, which must pass before it runs; `no_id` until then.
inline Id checks_of(const Node& work) {
  return work.operands.size() > operation(work.op).arity() ? work.operands.back() : no_id;
}

enum class Storage : std::uint8_t {
  free,    ///< Stored or fused, as is best.
  stored,  ///< Never fused into a consumer.
  /// Written inside a function of elements, until `unnest` inlines it. Simplification may free it of that function's
  /// arguments, but it must still run only under the guards around its reads.
  nested,
  /// Can fail, and is read only under guards, so each read computes its own element. Made by `separate_guarded_work`.
  guarded,
};

/// k arrays of `size`.
struct Generate : View<Op::generate> {
  using View::View;
  enum : std::uint8_t { size_at, elements_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  /// lambda(index -> k values).
  [[nodiscard]] Id elements() const { return at(elements_at); }
  [[nodiscard]] Id binder() const { return graph_->binder_of(elements()); }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(elements()); }
  [[nodiscard]] Storage storage() const { return static_cast<Storage>(imm()); }
};

/// Sees the array as [size / (length * stride)][length][stride] and scans the middle axis, starting afresh at each
/// line's first element in scan order and wherever `restart` holds. The combiner takes its operands in array order.
/// 2k results: each element combined with all that precede it in its run; then the same without the element itself,
/// which is unspecified where a run starts.
struct Scan : View<Op::scan> {
  using View::View;
  enum : std::uint8_t { size_at, length_at, stride_at, elements_at, combiner_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  [[nodiscard]] Id length() const { return at(length_at); }
  [[nodiscard]] Id stride() const { return at(stride_at); }
  /// lambda(index -> restart, k values).
  [[nodiscard]] Id elements() const { return at(elements_at); }
  [[nodiscard]] Id restart() const { return graph_->results_of(elements()).front(); }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(elements()).subspan(1); }
  [[nodiscard]] Id combiner() const { return at(combiner_at); }
  [[nodiscard]] bool is_from_right() const { return imm() != 0; }
};

/// k arrays of `size`: the defaults, with each of `count` elements combined into its target.
struct Permute : View<Op::permute> {
  using View::View;
  enum : std::uint8_t { size_at, defaults_at, count_at, sends_at, combiner_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  /// lambda(index -> k values).
  [[nodiscard]] Id defaults() const { return at(defaults_at); }
  [[nodiscard]] Id count() const { return at(count_at); }
  /// lambda(index -> sent, target, k values). The target is in range where `sent` holds, and is used nowhere else.
  [[nodiscard]] Id sends() const { return at(sends_at); }
  [[nodiscard]] Id sent() const { return graph_->results_of(sends())[0]; }
  [[nodiscard]] Id target() const { return graph_->results_of(sends())[1]; }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(sends()).subspan(2); }
  /// Marks one whose other elements are never read, so that they need not be set.
  static constexpr std::uint64_t unspecified_defaults = 1;
  [[nodiscard]] bool has_defaults() const { return imm() != unspecified_defaults; }
  /// `no_id` to overwrite.
  [[nodiscard]] Id combiner() const { return optional_lambda(combiner_at); }
};

/// k arrays of `size` that begin with the survivors; then an array of one i64, their count.
struct Filter : View<Op::filter> {
  using View::View;
  enum : std::uint8_t { size_at, elements_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  /// lambda(index -> keep, k values).
  [[nodiscard]] Id elements() const { return at(elements_at); }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(elements()).subspan(1); }
  [[nodiscard]] Id keep() const { return graph_->results_of(elements()).front(); }
  [[nodiscard]] std::size_t count_slot() const { return values().size(); }
};

/// k arrays of `count`: the fold of each segment of `size` elements, or zeros for an empty one.
struct ReduceSegments : View<Op::reduce_segments> {
  using View::View;
  enum : std::uint8_t { size_at, count_at, offsets_at, elements_at, combiner_at, check_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  [[nodiscard]] Id count() const { return at(count_at); }
  /// count + 1 integers that rise from 0 to `size`, unless the run has failed or `offset_check` fails it.
  [[nodiscard]] Id offsets() const { return at(offsets_at); }
  /// lambda(index -> k values).
  [[nodiscard]] Id elements() const { return at(elements_at); }
  [[nodiscard]] IdSpan values() const { return graph_->results_of(elements()); }
  [[nodiscard]] Id combiner() const { return at(combiner_at); }
  /// `no_id`, or lambda(index of an offset -> that offset), which has a fault somewhere exactly if the offsets are
  /// wrong.
  [[nodiscard]] Id offset_check() const { return optional_lambda(check_at); }
};

/// The keys and the payloads, ascending and stable by a key that is not complex; -0.0 equals 0.0 and NaNs are last.
/// Each line of `length` consecutive elements is sorted by itself.
struct Sort : View<Op::sort> {
  using View::View;
  enum : std::uint8_t { size_at, keys_at, payloads_at, length_at };
  [[nodiscard]] Id size() const { return at(size_at); }
  [[nodiscard]] Id keys() const { return at(keys_at); }
  [[nodiscard]] IdSpan payloads() const { return (*graph_)[at(payloads_at)].operands; }
  /// It divides the size, unless that is 0.
  [[nodiscard]] Id length() const { return at(length_at); }
};

/// Work that is done outside the kernels. callees.hpp says what each callee takes and gives.
struct Call : View<Op::call> {
  using View::View;
  [[nodiscard]] CallTarget target() const { return CallTarget::unpack(imm()); }
  [[nodiscard]] const Signature& signature() const { return signature_of(target().callee); }
  [[nodiscard]] IdSpan arrays() const { return (*graph_)[at(0)].operands; }
  [[nodiscard]] IdSpan scalars() const { return (*graph_)[at(1)].operands; }
};

/// The arrays and scalars of one side; the other does not run.
struct Branch : View<Op::branch> {
  using View::View;
  enum : std::uint8_t { condition_at, chosen_at, otherwise_at };
  [[nodiscard]] Id condition() const { return at(condition_at); }
  /// The tuple of a side.
  [[nodiscard]] Id side(bool chosen) const { return at(chosen ? chosen_at : otherwise_at); }
  [[nodiscard]] IdSpan values(bool chosen) const { return (*graph_)[side(chosen)].operands; }
};

/// Only in a trace: its results are its `values`. The derivative at its level goes by the rule from its `inputs`
/// instead, and every other through the values. With no inputs, that derivative is 0.
struct Custom : View<Op::custom, Op::custom_arrays> {
  using View::View;
  enum : std::uint8_t { values_at, inputs_at, rule_at, seeds_at = rule_at, derived_at, sizes_at };
  /// The level at which no derivative passes, whatever the inputs.
  static constexpr std::uint32_t every_level = 0;
  /// Marks a rule that is linear in what it is given.
  static constexpr std::uint64_t linear = std::uint64_t{1} << 32U;

  [[nodiscard]] std::uint32_t level() const { return static_cast<std::uint32_t>(imm()); }
  [[nodiscard]] bool is_linear() const { return (imm() & linear) != 0; }
  [[nodiscard]] IdSpan values() const { return listed(values_at); }
  [[nodiscard]] IdSpan inputs() const { return listed(inputs_at); }
  /// Of scalars: lambda(tangents of the inputs -> those of the values), or lambda(adjoints of the values -> those of
  /// the inputs), by the mode of the level. `no_id` if that mode has no rule.
  [[nodiscard]] Id rule() const { return optional_lambda(rule_at); }
  /// Of arrays: the same rule, as what it gives for some arrays that stand for its parameters.
  [[nodiscard]] IdSpan seeds() const { return listed(seeds_at); }
  [[nodiscard]] IdSpan derived() const { return listed(derived_at); }
  /// Of all the arrays of the four lists.
  [[nodiscard]] IdSpan sizes() const { return listed(sizes_at); }

 private:
  [[nodiscard]] IdSpan listed(std::size_t k) const { return (*graph_)[at(k)].operands; }
};

// Questions that need no more than a view.

/// The work, loop or fold that makes an array or a scalar, or `no_id` if it is no `result`.
inline Id producer_of(const Graph& graph, Id id) {
  return graph[id].op == Op::result ? Result(graph, id).owner() : no_id;
}

/// A `select` that fails the run unless its condition holds.
inline std::optional<Select> match_check(const Graph& graph, Id id) {
  const auto select = match<Select>(graph, id);
  return select && select->is_check() ? select : std::nullopt;
}

/// The value itself, where `lift_checks` has made it wait for a tuple of checks.
inline Id without_lifted_checks(const Graph& graph, Id id) {
  const auto check = match<Require>(graph, id);
  return check && graph[check->condition()].op == Op::tuple ? check->value() : id;
}

inline bool is_index_of(const Graph& graph, Id id, Id binder) {
  return graph[id].op == Op::index && Variable(graph, id).binder() == binder;
}

/// The size of an array, where the graph says; else `no_id`.
Id array_size(const Graph& graph, Id array);

/// The code of each element of an array that a `generate` makes; else `no_id`.
Id generated_element(const Graph& graph, Id array);

/// Marks a product that a fold by `+` may add without rounding it, or a cast that widens a term of a permute only so
/// that long sums stay accurate. A backend may add up a few such terms before it widens them.
inline constexpr std::uint64_t summand = 1;
inline bool is_summand(const Node& node) {
  return (node.op == Op::multiply || node.op == Op::cast) && node.imm == summand;
}

}  // namespace accel::ir
