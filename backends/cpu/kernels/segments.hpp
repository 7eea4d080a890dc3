// The segmented fold, as a scan that restarts at each segment. Its work is divided by elements, whatever the lengths.
//
// K has size(), segments(), offsets(), outputs(), combine, elements(first, n, out), whose leaf `v0` is the place for
// the restarts, and values(first_segment, totals, n, out).
#pragma once

#include "chain.hpp"
#include "output.hpp"
#include "tree.hpp"

namespace accel::cpu {

template <class K>
class SegmentPass {
 public:
  using Total = typename K::Element;
  static constexpr i64 chunk = K::chunk;

  ACCEL_FN explicit SegmentPass(const K& k) : k_(k), offsets_(k.offsets()), output_(k.outputs(), k.segments()) {}

  /// One copy of this code, so that it rounds alike however the chunks are shared.
  ACCEL_OUTLINED Total combine(const Total& left, const Total& right) const { return k_.combine(left, right); }

  ACCEL_OUTLINED Total load(i64, i64 first, i64 n) {
    const auto elements = tree_.elements();
    if (n > 0) k_.elements(first, n, elements);
    for (i64 s = first_starting_at(first); s <= k_.segments() && u64(offsets_[s] - first) < u64(n); ++s) {
      elements.v0[offsets_[s] - first] = 1;
    }
    return tree_.sweep_up(k_, n);
  }

  /// Writes the segments that end in the chunk.
  ACCEL_OUTLINED void store(i64, i64 first, i64 n, const Total& carry) {
    const i64 begin = first == 0 ? 0 : max(first_starting_at(first + 1) - 1, i64(0));
    const i64 end = first_starting_at(first + n + 1) - 1;
    if (begin >= end) return;
    tree_.sweep_down(k_, carry, first != 0);
    const auto inclusive = tree_.elements();
    output_.template write<K::tile>(begin, end, false, [&](i64 segment, i64 count, const auto& out) {
      Tile<Total, K::tile> totals;
      const i64* const offsets = offsets_ + segment;
      for (i64 s = 0; s < count; ++s) {
        const i64 last = offsets[s + 1] - 1 - first;
        const bool has_elements = offsets[s] < offsets[s + 1] && u64(last) < u64(n);
        totals.columns().set(s, has_elements ? inclusive.get(last) : Total{});
      }
      k_.values(segment, totals.columns(), count, out);
    });
  }

 private:
  /// The first offset that is not below `position`, or one past the last.
  ACCEL_OUTLINED i64 first_starting_at(i64 position) const {
    i64 low = 0;
    for (i64 high = k_.segments() + 1; low < high;) {
      const i64 middle = low + (high - low) / 2;
      if (offsets_[middle] < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const K& k_;
  const i64* offsets_;
  Output<typename K::Result> output_;
  ScanTree<K, chunk> tree_;
};

template <class K>
ACCEL_FN void run_segments(const K& k) {
  run_chain<SegmentPass<K>>(k, 1, k.size());
}

}  // namespace accel::cpu
