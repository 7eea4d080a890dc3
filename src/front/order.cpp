// Comparisons of elements with any number of leaves.
#include "front/order.hpp"

namespace accel::detail::untyped {
namespace {

Term leaves_equal(const Term& x, const Term& y) {
  if (!is_complex(x->type)) return same(widened(x), widened(y));
  return same(real_part(x), real_part(y)) & same(imaginary_part(x), imaginary_part(y));
}

Term leaf_precedes(const Term& a, const Term& b, NaNs nans) {
  if (!is_float(a->type)) return below(a, b);
  const Term x = widened(a);
  const Term y = widened(b);
  return ~(at_most(y, x) | is_nan(nans == NaNs::first ? y : x));
}

}  // namespace

Term compare(Op op, Leaves a, Leaves b) {
  if (a.empty()) return boolean(op == Op::equal || op == Op::less_equal);
  if (a.size() == 1 && !is_complex(a[0]->type)) return test(op, widened(a[0]), widened(b[0]));
  if (op == Op::equal || op == Op::not_equal) {
    Term all;
    for (std::size_t k = 0; k != a.size(); ++k) all = conjoin(all, leaves_equal(a[k], b[k]));
    return op == Op::equal ? all : ~all;
  }
  Term holds = test(op, widened(a.back()), widened(b.back()));
  for (std::size_t k = a.size() - 1; k-- != 0;) {
    holds = below(widened(a[k]), widened(b[k])) | (leaves_equal(a[k], b[k]) & holds);
  }
  return holds;
}

Term precedes(Leaves a, Leaves b, NaNs nans) {
  if (a.empty()) return boolean(false);
  Term holds = leaf_precedes(a.back(), b.back(), nans);
  for (std::size_t k = a.size() - 1; k-- != 0;) {
    holds = leaf_precedes(a[k], b[k], nans) | (~leaf_precedes(b[k], a[k], nans) & holds);
  }
  return holds;
}

Term second_wins(Op op, Leaves a, Leaves b) {
  return op == Op::min ? precedes(b, a, NaNs::first) : precedes(a, b, NaNs::last);
}

Terms extreme(Op op, Leaves a, Leaves b) {
  if (a.size() == 1) return {operate(op, {a[0], b[0]})};
  return select(second_wins(op, a, b), b, a);
}

}  // namespace accel::detail::untyped
