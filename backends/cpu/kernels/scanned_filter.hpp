// A filter whose values use a scan. One chain carries both the count of survivors and the scan's total.
//
// K is as for filter.hpp, with keeps(first, n, out) and candidates(first, inclusive, preceding, keep, n, out). It
// has `Scanner`, `combine` and `elements` as for scan.hpp.
#pragma once

#include "filter.hpp"
#include "sums.hpp"
#include "tree.hpp"

namespace accel::cpu {

template <class K>
class ScannedFilterPass {
 public:
  struct Total {
    i64 survivors;
    typename K::Element scanned;
  };
  static constexpr i64 chunk = K::chunk;

  ACCEL_FN explicit ScannedFilterPass(const K& k) : k_(k), output_(k.host, k.outputs(), k.size()) {}

  /// One copy of this code, so that it rounds alike however the chunks are shared.
  ACCEL_OUTLINED Total combine(const Total& earlier, const Total& later) const {
    return {earlier.survivors + later.survivors, k_.combine(earlier.scanned, later.scanned)};
  }

  ACCEL_OUTLINED Total load(i64, i64 first, i64 n) {
    if (n == 0) return {};
    k_.elements(first, n, tree_.elements());
    const auto keep = keep_.columns();
    k_.keeps(first, n, keep);
    i32 survivors = 0;
    for (i64 i = 0; i < n; ++i) survivors += keep.v0[i] ? 1 : 0;
    return {survivors, tree_.sweep_up(k_, n)};
  }

  ACCEL_OUTLINED void store(i64, i64 first, i64 n, const Total& carry) {
    if (n > 0) tree_.sweep_down(k_, carry.scanned, first != 0);
    const auto inclusive = tree_.elements();
    Tile<typename K::Candidate, K::tile> candidates;
    Tile<typename K::Result, K::tile + pack_slack> packed;
    i64 place = carry.survivors;
    for (i64 done = 0; done < n; done += K::tile) {
      const i64 some = min(K::tile, n - done);
      k_.candidates(first + done, inclusive.from(done), inclusive.from(done - 1), keep_.columns().from(done), some,
                    candidates.columns());
      const i64 kept = pack_survivors<K>(packed.columns(), candidates.columns(), some);
      output_.put(place, packed.columns(), kept);
      place += kept;
    }
    if (first + n == k_.size()) *k_.count() = place;
  }

 private:
  const K& k_;
  Output<typename K::Result> output_;
  typename K::template Scanner<K, chunk> tree_;
  Tile<typename K::Keep, chunk> keep_;
};

template <class K>
ACCEL_FN void run_scanned_filter(const K& k) {
  run_chain<ScannedFilterPass<K>>(k, 1, k.size());
}

}  // namespace accel::cpu
