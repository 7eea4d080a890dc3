// The typing rules of the IR.
#include "ir/verify.hpp"

#include <algorithm>
#include <array>

#include "ir/print.hpp"

namespace accel::ir {
namespace {

class NodeChecker {
 public:
  NodeChecker(const Graph& graph, const Node& node) : graph_(graph), node_(node), count_(node.operands.size()) {}

  [[nodiscard]] bool holds() const {
    if (is_array_work(node_.op)) return array_work();
    if (node_.op >= Op::negate && node_.op <= Op::fma) return arithmetic();
    switch (node_.op) {
      case Op::constant:
      case Op::literal:
      case Op::argument: return count_ == 0 && node_.type != Type::none && !is_complex(node_.type);
      case Op::input: return node_.is_array && scalars_from(0, Type::i64);
      case Op::binder: return count_ == 0;
      case Op::index: return is(0, Op::binder) && scalar(1, Type::i64) && node_.type == Type::i64;
      case Op::parameter:
      case Op::lambda: return is(0, Op::binder);
      case Op::tuple: return true;
      case Op::result: return count_ == 1 && (is_array_work(at(0).op) || is(0, Op::iterate) || is(0, Op::reduce));
      case Op::in_range: return count_ == 2 && scalars_from(0, Type::i64) && node_.type == Type::boolean;
      case Op::select: return count_ == 3 && scalar(0, Type::boolean) && scalars_from(1, node_.type);
      case Op::fault: return scalars_from(0, Type::i64);
      case Op::require:
        return (scalar(0, Type::boolean) || is(0, Op::tuple)) && scalar(1, node_.type) && scalars_from(2, Type::i64);
      case Op::read: return count_ == 2 && array(0) && at(0).type == node_.type && scalar(1, Type::i64);
      case Op::iterate: return loop();
      case Op::reduce:
        return scalar(0, Type::i64) && alike(1, 1, 2, 1) && is(3, Op::tuple) &&
               (at(3).operands.empty() || alike(1, 1, 3, 0));
      default:
        return count_ == (node_.op == Op::ravel ? 3U : 2U) && scalars_from(0, Type::i64) && node_.type == Type::i64;
    }
  }

 private:
  [[nodiscard]] const Node& at(std::size_t k) const { return graph_[node_.operands[k]]; }
  [[nodiscard]] bool is(std::size_t k, Op op) const { return k < count_ && at(k).op == op; }
  [[nodiscard]] bool array(std::size_t k) const { return k < count_ && at(k).is_array; }
  [[nodiscard]] bool scalar(std::size_t k, Type type) const {
    return k < count_ && !at(k).is_array && at(k).type == type;
  }

  [[nodiscard]] bool scalars_from(std::size_t first, Type type) const {
    for (std::size_t k = first; k < count_; ++k) {
      if (!scalar(k, type)) return false;
    }
    return true;
  }

  /// Whether two lambdas or tuples list the same types, each from the given operand on.
  [[nodiscard]] bool alike(std::size_t a, std::size_t first_a, std::size_t b, std::size_t first_b) const {
    if (std::max(a, b) >= count_ || at(a).operands.size() < first_a || at(b).operands.size() < first_b) return false;
    const auto left = std::span(at(a).operands).subspan(first_a);
    const auto right = std::span(at(b).operands).subspan(first_b);
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), [&](Id x, Id y) {
      return graph_[x].type == graph_[y].type && graph_[x].is_array == graph_[y].is_array;
    });
  }

  [[nodiscard]] bool tests(std::size_t lambda) const {
    return is(lambda, Op::lambda) && at(lambda).operands.size() > 1 &&
           graph_[at(lambda).operands[1]].type == Type::boolean;
  }
  [[nodiscard]] bool loop() const { return is(0, Op::tuple) && tests(1) && alike(0, 0, 1, 2); }

  [[nodiscard]] bool arithmetic() const {
    const Op op = node_.op;
    const std::size_t arity = op == Op::fma ? 3 : (op >= Op::make_complex ? 2 : 1);
    if (count_ != arity || at(0).is_array) return false;
    const Type type = at(0).type;
    const bool real = type == Type::f32 || type == Type::f64;
    if (op == Op::cast) return !is_complex(type) && !is_complex(node_.type);
    if (op == Op::bit_cast) return size_of(type) == size_of(node_.type);
    if (op == Op::real || op == Op::imag) return is_complex(type) && 2 * size_of(node_.type) == size_of(type);
    if (op == Op::make_complex) return real && scalar(1, type) && is_complex(node_.type);
    if (op >= Op::popcount && op <= Op::count_trailing_zeros) return is_integer(type) && node_.type == Type::i32;
    if (op == Op::ldexp) return real && scalar(1, Type::i32) && node_.type == type;
    if (op == Op::shift_left || op == Op::shift_right)
      return is_integer(type) && scalar(1, Type::i64) && node_.type == type;

    const bool compares = op >= Op::equal && op <= Op::less_equal;
    if (!scalars_from(0, type) || node_.type != (compares ? Type::boolean : type)) return false;
    const bool whole = is_integer(type) || type == Type::boolean;
    if (op == Op::bit_not || (op >= Op::bit_and && op <= Op::bit_xor)) return whole;
    return real || (whole && (compares || op <= Op::abs || (op >= Op::add && op <= Op::max)));
  }

  [[nodiscard]] bool array_work() const {
    const auto sized = [&](std::initializer_list<std::size_t> operands) {
      return std::all_of(operands.begin(), operands.end(), [&](std::size_t k) { return scalar(k, Type::i64); });
    };
    switch (node_.op) {
      case Op::generate: return sized({0}) && is(1, Op::lambda);
      case Op::scan: return sized({0, 1, 2}) && tests(3) && alike(3, 2, 4, 1);
      case Op::permute:
        return sized({0, 2}) && tests(3) && alike(1, 1, 3, 3) && (is(4, Op::tuple) || alike(1, 1, 4, 1));
      case Op::filter: return sized({0}) && tests(1);
      case Op::reduce_segments:
        return sized({0, 1}) && array(2) && alike(3, 1, 4, 1) && (is(5, Op::tuple) || is(5, Op::lambda));
      case Op::sort: return sized({0}) && array(1) && is(2, Op::tuple);
      case Op::fft: return array(0) && is(1, Op::tuple);
      case Op::matmul: return array(0) && array(1) && sized({2, 3, 4, 5});
      case Op::loop: return loop();
      default: return scalar(0, Type::boolean) && alike(1, 0, 2, 0);
    }
  }

  const Graph& graph_;
  const Node& node_;
  std::size_t count_;
};

}  // namespace

std::string find_malformed(const Graph& graph) {
  for (Id id = 0; id < graph.size(); ++id) {
    if (!NodeChecker(graph, graph[id]).holds()) return name_of(graph[id].op) + to_text(graph, std::array{id});
  }
  return {};
}

}  // namespace accel::ir
