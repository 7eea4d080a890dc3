// An overwrite as two steps: find the greatest source index that reaches each target, then fetch that element.
#include <array>

#include "passes/passes.hpp"

namespace accel::passes {
namespace {

Id last_senders(Builder& b, const Node& permute) {
  const Id sender = b.variable(permute.operands[2]);
  Ids sends = ir::apply(b, permute.operands[3], std::array{sender});
  sends.resize(2);
  sends.push_back(sender);
  const Id pair = b.binder();
  const Id later = b.binary(Op::max, b.parameter(pair, Type::i64, 0), b.parameter(pair, Type::i64, 1));
  const Id winners = b.make(Op::permute, Type::none,
                            {permute.operands[0], b.lambda(b.binder(), std::array{b.integer(-1)}), permute.operands[2],
                             b.lambda(b[sender].operands[0], sends), b.lambda(pair, std::array{later})});
  return b.array_result(winners, Type::i64, 0);
}

Id fetch_winners(Builder& b, const Node& permute) {
  const Id senders = last_senders(b, permute);
  const Id target = b.variable(permute.operands[0]);
  const Id sender = b.read(senders, target);
  const Id reached = b.compare(Op::less_equal, b.integer(0), sender);
  const Ids sends = ir::apply(b, permute.operands[3], std::array{sender});
  Ids values = ir::apply(b, permute.operands[1], std::array{target});
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = b.select(reached, sends[k + 2], values[k]);
  return b.make(Op::generate, Type::none, {permute.operands[0], b.lambda(b[target].operands[0], values)});
}

}  // namespace

Module order_overwrites(const Module& module, const Settings& settings) {
  Rewriter out(module);
  return out.run([&](Id old) {
    Node node = out.translated(old);
    if (node.op != Op::permute || out[node.operands[4]].op == Op::lambda) return out.make(std::move(node));
    const auto leaves = out.graph().results_of(node.operands[1]);
    const bool one_store = leaves.size() == 1 && size_of(out[leaves[0]].type) <= 8;
    return one_store && !settings.checked ? out.make(std::move(node)) : fetch_winners(out, node);
  });
}

}  // namespace accel::passes
