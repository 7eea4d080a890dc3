// The scan of a tile where the operator adds each leaf, done within registers. It stands in for ScanTree.
#pragma once

#include "record.hpp"

namespace accel::cpu {

template <class K, i64 capacity>
class ScanSums {
 public:
  using Element = typename K::Element;
  using Columns = typename Element::Columns;

  ACCEL_FN Columns elements() { return tile_.columns().from(gap); }

  ACCEL_FN Element sweep_up(const K&, i64 n) {
    count_ = n;
    elements().each(elements(), [n](auto* column, auto*) { add_up(column, n); });
    return elements().get(n - 1);
  }

  ACCEL_FN void sweep_down(const K& k, const Element carry, bool has_carry) {
    const Columns sums = elements();
    const i64 n = has_carry ? count_ : 0;
    sums.set(-1, carry);
    ACCEL_INDEPENDENT
    for (i64 i = 0; i < n; ++i) sums.set(i, k.combine(carry, sums.get(i)));
  }

 private:
  static constexpr i64 gap = 16;

  /// Works on whole vectors; what lies past the last element affects nothing before it.
  template <class T>
  ACCEL_FN static void add_up(T* column, i64 n) {
    using Vector = T __attribute__((ext_vector_type(8), aligned(sizeof(T))));
    const Vector none = T(-T(0));
    Vector carry = none;
    for (i64 i = 0; i < n; i += 8) {
      Vector sums = *reinterpret_cast<const Vector*>(column + i);
      sums += __builtin_shufflevector(sums, none, 8, 0, 8, 2, 8, 4, 8, 6);
      sums += __builtin_shufflevector(sums, none, 8, 8, 1, 1, 8, 8, 5, 5);
      sums += __builtin_shufflevector(sums, none, 8, 8, 8, 8, 3, 3, 3, 3);
      *reinterpret_cast<Vector*>(column + i) = carry + sums;
      carry += sums.s77777777;
    }
  }

  Tile<Element, capacity + 2 * gap> tile_;
  i64 count_;
};

}  // namespace accel::cpu
