// Chains of folds over rows that are shorter than a warp. It has the interface of the classes in row.cuh.
#pragma once

#include "vectors.cuh"

/// A warp takes as many whole rows as fit `depth` elements for each lane, and goes through memory as a map would. To
/// fold, it lays the elements out in shared memory, where a lane runs along each row. No total is above `value_bytes`.
template <class Reads, int threads, int depth, int value_bytes>
class PackedRows {
 public:
  /// The total of the row of each of a lane's elements.
  template <class Value>
  struct Totals {
    Value of[depth];
  };

  ACCEL_DEVICE PackedRows(const Parameters& a, i64 rows, u32 length) : length_(length) {
    const SmallDivisor by_length(length);
    const u32 most_rows = by_length.quotient(cells);
    const i64 top = (block_index() * (threads / warp_size) + warp_index()) * most_rows;
    // A warp past the end takes the last row again, and stores nothing.
    real_ = top < rows;
    top_ = lesser(top, rows - 1);
    rows_ = u32(lesser<i64>(rows - top_, most_rows));
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      const u32 cell = lesser(cell_at(u), rows_ * length - 1), row = by_length.quotient(cell);
      starts_[u] = row * length;
      vectors_[u] = load_whole<Reads>(a, top_ + row, cell - starts_[u]);
    }
  }

  template <class Elements, class Op, class... Values>
  ACCEL_DEVICE Totals<typename Op::Value> reduce(const Parameters& a, Faults& faults,
                                                 const Totals<Values>&... earlier) const {
    using Value = typename Op::Value;
    static_assert(sizeof(Value) <= value_bytes);
    Value* const stage = reinterpret_cast<Value*>(stage_bytes());
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      stage[cell_at(u)] = Elements::at(a, faults, vectors_[u], 0, earlier.of[u]...);
    }
    faults.publish();
    sync_warp();
    ACCEL_NO_UNROLL for (u32 row = lane_index(); row < rows_; row += warp_size) {
      Value* const line = stage + row * length_;
      Value total = line[0];
      for (u32 k = 1; k < length_; ++k) total = Op::at(a, faults, total, line[k]);
      line[0] = total;
    }
    faults.publish();
    sync_warp();
    Totals<Value> totals;
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) totals.of[u] = stage[starts_[u]];
    sync_warp();
    return totals;
  }

  template <class Results, class Outputs, class... Values>
  ACCEL_DEVICE void store_each(const Parameters& a, Faults& faults, const Totals<Values>&... totals) const {
    if (!real_) return;
    const i64 first = top_ * length_ + lane_index();
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      const auto result = Results::at(a, faults, vectors_[u], 0, totals.of[u]...);
      if (cell_at(u) < rows_ * length_) store_element<Outputs>(a, first + u * warp_size, result);
    }
  }

  template <class Results, class Outputs, class... Values>
  ACCEL_DEVICE void store_one(const Parameters& a, Faults& faults, const Totals<Values>&... totals) const {
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      if (!real_ || cell_at(u) != starts_[u]) continue;
      store_element<Outputs>(a, vectors_[u].outer, Results::at(a, faults, vectors_[u].outer, totals.of[u]...));
    }
  }

 private:
  static constexpr u32 cells = depth * warp_size;

  static ACCEL_DEVICE u32 cell_at(int u) { return lane_index() + u * warp_size; }

  static ACCEL_DEVICE u8* stage_bytes() {
    ACCEL_SHARED(stages, u8[threads / warp_size][cells * value_bytes]);
    return stages[warp_index()];
  }

  u32 length_, rows_;
  i64 top_;
  bool real_;
  u32 starts_[depth];  ///< Of the rows of this lane's elements, among the warp's cells.
  Vector<Reads> vectors_[depth];
};
