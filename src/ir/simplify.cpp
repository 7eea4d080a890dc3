// Constant folding, and identities of integers, booleans and index arithmetic. Floats are never regrouped.
#include "ir/simplify.hpp"

#include <array>
#include <bit>
#include <utility>

#include "ir/evaluate.hpp"

namespace accel::ir {
namespace {

class Rules {
 public:
  Rules(Builder& builder, const Node& node)
      : b_(builder), g_(builder.graph()), node_(node), x_(operand(0)), y_(operand(1)), z_(operand(2)) {}

  Id apply() {
    if (const Id folded = fold(); folded != no_id) return folded;
    if (kind_of(node_.op) == Kind::index) return on_indices();
    switch (node_.op) {
      case Op::index: return g_.integer(y_) == 1 ? b_.integer(0) : no_id;
      case Op::select: return on_select();
      case Op::require: return g_.constant(x_) == 1 ? y_ : no_id;
      case Op::cast: return on_cast();
      case Op::bit_cast: return g_[x_].type == node_.type ? x_ : no_id;
      case Op::negate:
      case Op::bit_not: return is(x_, node_.op) ? part(x_, 0) : no_id;
      case Op::real: return is(x_, Op::make_complex) ? part(x_, 0) : no_id;
      case Op::imag: return is(x_, Op::make_complex) ? part(x_, 1) : no_id;
      case Op::make_complex:
        return is(x_, Op::real) && is(y_, Op::imag) && part(x_, 0) == part(y_, 0) ? part(x_, 0) : no_id;
      case Op::pow: return is_two(y_) ? b_.binary(Op::multiply, x_, x_) : no_id;
      case Op::scale: return on_scale();
      default: break;
    }
    if (kind_of(node_.op) != Kind::arithmetic || y_ == no_id || is_float(g_[x_].type)) return no_id;
    return is_comparison(node_.op) ? on_comparison() : on_integers();
  }

 private:
  [[nodiscard]] Id operand(std::size_t k) const { return k < node_.operands.size() ? node_.operands[k] : no_id; }
  [[nodiscard]] bool is(Id id, Op op) const { return g_[id].op == op; }
  [[nodiscard]] Id part(Id id, std::size_t k) const { return g_[id].operands[k]; }
  [[nodiscard]] bool is_offset(Id id) const { return is(id, Op::add) && g_.constant(part(id, 1)); }
  [[nodiscard]] bool is_two(Id id) const {
    return g_.constant(id) == (node_.type == Type::f32 ? std::bit_cast<std::uint32_t>(2.0F) : std::bit_cast<Bits>(2.0));
  }
  Id index_op(Op op, Ids operands) { return b_.make(op, Type::i64, std::move(operands)); }

  Id fold() {
    if (!can_evaluate(g_, node_)) return no_id;
    std::array<Bits, 3> values{};
    for (std::size_t k = 0; k < node_.operands.size(); ++k) {
      const auto value = g_.constant(node_.operands[k]);
      if (!value) return no_id;
      values.at(k) = *value;
    }
    return b_.constant(node_.type, evaluate(g_, node_, std::span(values).first(node_.operands.size())));
  }

  Id on_scale() {
    const auto bits = g_.constant(x_);
    if (!bits) return no_id;
    const bool is_zero = *bits << (65 - (8 * size_of(node_.type))) == 0;
    return is_zero ? x_ : b_.binary(Op::multiply, x_, y_);
  }

  Id on_cast() {
    if (g_[x_].type == node_.type) return x_;
    // Every type holds 0 and 1.
    const bool is_flag = is(x_, Op::cast) && g_[g_[x_].operand()].type == Type::boolean;
    return is_flag && is_integer(g_[x_].type) && is_integer(node_.type) ? b_.cast(node_.type, g_[x_].operand()) : no_id;
  }

  /// Whether the constant `low` is 1 below the constant `high`.
  bool is_just_below(Id low, Id high) {
    return g_.constant(low) && g_.constant(high) && g_.constant(b_.binary(Op::less, low, high)) == 1 &&
           g_.constant(b_.binary(Op::subtract, high, low)) == 1;
  }

  /// A choice between two integers by comparing them. `x < 5` and `x <= 4` are one test, so either number will do.
  Id as_extreme() {
    if (!is(x_, Op::less) && !is(x_, Op::less_equal)) return no_id;
    const Id low = g_[x_].left(), high = g_[x_].right();
    if (g_[low].type != node_.type) return no_id;
    const bool strict = is(x_, Op::less);
    const auto compares = [&](Id a, Id b) {
      if (a == low) return b == high || (strict ? is_just_below(b, high) : is_just_below(high, b));
      return b == high && (strict ? is_just_below(low, a) : is_just_below(a, low));
    };
    if (compares(y_, z_)) return b_.binary(Op::min, y_, z_);
    return compares(z_, y_) ? b_.binary(Op::max, y_, z_) : no_id;
  }

  Id on_select() {
    if (const auto condition = g_.constant(x_)) return *condition != 0 ? y_ : z_;
    // With a check for its condition, this is how a value is made to wait for that check without being guarded by it.
    if (y_ == z_) return match_check(g_, x_) ? no_id : y_;
    const bool is_integral = node_.type == Type::boolean || is_integer(node_.type);
    if (is_integral && g_.constant(y_) == 1 && g_.constant(z_) == 0) return b_.cast(node_.type, x_);
    if (const Id extreme = is_integer(node_.type) ? as_extreme() : no_id; extreme != no_id) return extreme;
    // An axis that is broadcast only if its extent is 1, where the result's extent is the same.
    if (is(x_, Op::equal) && g_.integer(part(x_, 1)) == 1) {
      if (g_.integer(y_) == 1 && z_ == part(x_, 0)) return z_;
      if (g_.integer(y_) == 0 && provably_within(g_, z_, part(x_, 0))) return z_;
    }
    if (is(x_, Op::bit_not)) return b_.select(part(x_, 0), z_, y_);
    if (is(y_, Op::select) && part(y_, 0) == x_) return b_.select(x_, part(y_, 1), z_);
    if (is(z_, Op::select) && part(z_, 0) == x_) return b_.select(x_, y_, part(z_, 2));
    return no_id;
  }

  Id on_comparison() {
    if (x_ == y_) return b_.boolean(node_.op == Op::equal || node_.op == Op::less_equal);
    if (g_[x_].type != Type::i64) return no_id;
    if (node_.op == Op::less && provably_within(g_, x_, y_)) return b_.boolean(true);
    if (node_.op == Op::less_equal && g_.integer(x_) == 0 && is(y_, Op::index)) return b_.boolean(true);
    return no_id;
  }

  Id on_integers() {
    const auto c = g_.constant(y_);
    const bool logical = node_.type == Type::boolean;
    switch (node_.op) {
      case Op::add:
        if (c == 0) return x_;
        return c && is_offset(x_) ? b_.binary(Op::add, part(x_, 0), b_.binary(Op::add, part(x_, 1), y_)) : no_id;
      case Op::subtract:
        if (x_ == y_) return b_.zero(node_.type);
        if (c) return b_.binary(Op::add, x_, b_.unary(Op::negate, y_));
        if (is(y_, Op::subtract) && part(y_, 0) == x_) return part(y_, 1);
        if (is(x_, Op::add) && part(x_, 0) == y_) return part(x_, 1);
        if (is(x_, Op::add) && is(y_, Op::add) && part(x_, 0) == part(y_, 0))
          return b_.binary(Op::subtract, part(x_, 1), part(y_, 1));
        return is(x_, Op::add) && part(x_, 1) == y_ ? part(x_, 0) : no_id;
      case Op::multiply:
        if (c == 0) return y_;
        if (is(x_, Op::divide) && g_[x_].imm == exact_division && part(x_, 1) == y_) return part(x_, 0);
        return c == 1 ? x_ : no_id;
      case Op::divide: return c == 1 ? x_ : no_id;
      case Op::min:
      case Op::max: return x_ == y_ ? x_ : no_id;
      case Op::bit_and:
        if (c == 0) return y_;
        return x_ == y_ || (logical && c) ? x_ : no_id;
      case Op::bit_or:
        if (x_ == y_ || c == 0) return x_;
        return logical && c ? y_ : no_id;
      case Op::bit_xor:
      case Op::shift_left:
      case Op::shift_right: return c == 0 ? x_ : no_id;
      default: return no_id;
    }
  }

  Id on_indices() {
    switch (node_.op) {
      case Op::in_range: return provably_within(g_, x_, y_) ? b_.boolean(true) : no_id;
      case Op::ravel: return on_ravel();
      case Op::row_of:
      case Op::column_of: return on_unravel(node_.op == Op::row_of);
      case Op::bounded: return x_ == y_ || g_.constant(x_) ? x_ : no_id;
      default: return provably_within(g_, x_, y_) ? x_ : no_id;
    }
  }

  Id on_ravel() {
    if (g_.integer(x_) == 0) return y_;
    if (g_.integer(z_) == 1) return x_;
    const bool splits_one_index = is(x_, Op::row_of) && is(y_, Op::column_of) && g_[x_].operands == g_[y_].operands;
    return splits_one_index && part(x_, 1) == z_ ? part(x_, 0) : no_id;
  }

  Id on_unravel(bool row) {
    if (g_.integer(y_) == 1) return row ? x_ : b_.integer(0);
    if (g_.integer(x_) == 0 || provably_within(g_, x_, y_)) return row ? b_.integer(0) : x_;
    if (!is(x_, Op::ravel)) return no_id;
    const Id i = part(x_, 0);
    const Id j = part(x_, 1);
    const Id width = part(x_, 2);
    if (width == y_) return row ? i : j;
    // A row of several axes, taken apart at its innermost.
    if (const Id outer = b_.cofactor(width, y_); outer != no_id) {
      const Id inner = index_op(node_.op, {j, y_});
      return row ? index_op(Op::ravel, {i, inner, outer}) : inner;
    }
    // Several axes, taken together as one row.
    if (is(i, Op::ravel) && b_.cofactor(y_, width) == part(i, 2)) {
      return row ? part(i, 0) : index_op(Op::ravel, {part(i, 1), j, width});
    }
    return no_id;
  }

  Builder& b_;
  const Graph& g_;
  const Node& node_;
  Id x_, y_, z_;
};

}  // namespace

Id simplify(Builder& builder, Node& node) {
  if (node.operands.empty() || node.is_array) return no_id;
  if (has_trait(node.op, commutes)) {
    const auto rank = [&](Id id) { return std::pair(builder[id].op == Op::constant, id); };
    if (rank(node.operands[1]) < rank(node.operands[0])) std::swap(node.operands[0], node.operands[1]);
  }
  return Rules(builder, node).apply();
}

}  // namespace accel::ir
