// Folds in which neighbouring threads take neighbouring positions of a row.
#pragma once

#include "chunks.cuh"

/// For rows of at most one vector for each of 2^team_bits lanes. A team takes `batch` rows, to keep memory busy.
template <class Elements, class Op, class Results, class Outputs, int threads, int batch>
ACCEL_DEVICE void fold_tiny_rows(const Parameters& a, Faults& faults, i64 rows, i64 length, int team_bits) {
  using Reads = typename Elements::Reads;
  constexpr int width = Reads::width;
  const int team = 1 << team_bits;
  const int teams = threads >> team_bits;
  const int rank = thread_index() & (team - 1);
  const i64 first = block_index() * teams * batch + (thread_index() >> team_bits);
  const int count = int(length);
  typename Op::Value totals[batch] = {};
  if (count > 0) {
    const int start = lesser(rank * width, (count - 1) & -width);
    const int last = lesser(count - 1 - start, width - 1);
    const auto row_at = [&](int u) { return lesser(first + u * teams, rows - 1); };
    Vector<Reads> vectors[batch];
    if ((count & (width - 1)) == 0) {
      ACCEL_UNROLL for (int u = 0; u < batch; ++u) vectors[u] = load_whole<Reads>(a, row_at(u), start);
    } else {
      ACCEL_UNROLL for (int u = 0; u < batch; ++u) {
        vectors[u] = {row_at(u), start, last, Reads::template load<false>(a, row_at(u), start, last)};
      }
    }
    ACCEL_UNROLL for (int u = 0; u < batch; ++u) {
      totals[u] = Elements::at(a, faults, vectors[u], 0);
      ACCEL_UNROLL for (int k = 1; k < width; ++k) {
        const auto element = Elements::at(a, faults, vectors[u], k);
        if (k <= last) totals[u] = Op::at(a, faults, totals[u], element);
      }
    }
    faults.publish();
    ACCEL_NO_UNROLL for (int by = 1; by < team; by *= 2) {
      ACCEL_UNROLL for (int u = 0; u < batch; ++u) {
        const auto right = shuffle_down(totals[u], by);
        if ((rank + by) * width < count) totals[u] = Op::at(a, faults, totals[u], right);
      }
    }
  }
  ACCEL_UNROLL for (int u = 0; u < batch; ++u) {
    const i64 row = first + u * teams;
    if (row < rows && rank == 0) store_element<Outputs>(a, row, Results::at(a, faults, row, totals[u]));
  }
}

/// For rows of a few vectors and a part, which would leave much of a team idle. A lane loads `batch` elements at a
/// time.
template <class Elements, class Op, class Results, class Outputs, int threads, int batch>
ACCEL_DEVICE void fold_row_for_lane(const Parameters& a, Faults& faults, i64 rows, int length) {
  const i64 row = block_index() * threads + thread_index();
  if (row >= rows) return;
  typename Op::Value total{};
  if (length > 0) total = element_at<Elements>(a, faults, row, 0);
  int done = 1;
  ACCEL_NO_UNROLL for (; done + batch <= length; done += batch) {
    typename Op::Value elements[batch];
    ACCEL_UNROLL for (int k = 0; k < batch; ++k) elements[k] = element_at<Elements>(a, faults, row, i64(done) + k);
    ACCEL_UNROLL for (int k = 0; k < batch; ++k) total = Op::at(a, faults, total, elements[k]);
  }
  ACCEL_NO_UNROLL for (; done < length; ++done) total =
      Op::at(a, faults, total, element_at<Elements>(a, faults, row, done));
  store_element<Outputs>(a, row, Results::at(a, faults, row, total));
}

/// A team of 2^team_bits lanes for each row.
template <class Elements, class Op, class Results, class Outputs, int threads, int depth>
ACCEL_DEVICE void fold_short_rows(const Parameters& a, Faults& faults, i64 rows, i64 length, int team_bits) {
  const int team = 1 << team_bits;
  const i64 row = (block_index() * threads + thread_index()) >> team_bits;
  const auto total = fold_range<Elements, Op, depth, false>(a, faults, lesser(row, rows - 1), 0, length, team, 1);
  if (row < rows && (thread_index() & (team - 1)) == 0) {
    store_element<Outputs>(a, row, Results::at(a, faults, row, total));
  }
}

/// Folds `count` values, which other blocks wrote, with the whole block.
template <class Op, int threads>
ACCEL_DEVICE typename Op::Value fold_partials(const Parameters& a, Faults& faults, const typename Op::Value* partials,
                                              int count) {
  using Value = typename Op::Value;
  constexpr int group = sizeof(Value) <= 16 ? 4 : 1;
  const int each = greater(divide_up(count, threads), 1);
  const int end = lesser((thread_index() + 1) * each, count);
  Value total{};
  ACCEL_NO_UNROLL for (int begin = thread_index() * each, at = begin; at < end; at += group) {
    Value values[group];
    ACCEL_UNROLL for (int k = 0; k < group; ++k) values[k] = partials[lesser(at + k, end - 1)];
    ACCEL_UNROLL for (int k = 0; k < group; ++k) {
      if (at + k < end) total = at + k == begin ? values[k] : Op::at(a, faults, total, values[k]);
    }
  }
  const int holders = divide_up(count, each);
  total = reduce_lanes<Op>(a, faults, total, warp_size, lesser(holders - warp_index() * warp_size, warp_size));
  return reduce_warps<Op, threads>(a, faults, total, threads / warp_size, divide_up(holders, warp_size));
}

/// A team of 2^warp_bits warps for each row, or with several `parts`, that many blocks: the last of them to finish
/// folds what they leave in `partials`.
template <class Elements, class Op, class Results, class Outputs, int threads, int depth>
ACCEL_DEVICE void fold_long_rows(const Parameters& a, Faults& faults, i64 rows, i64 length, int warp_bits, int parts,
                                 typename Op::Value* partials, u32* counters) {
  const int part = int(u32(block_index()) % u32(parts));
  const i64 row = (i64(u32(block_index()) / u32(parts)) * (threads / warp_size) + warp_index()) >> warp_bits;
  int filled = 0;
  auto total = fold_part<Elements, Op, threads, depth>(a, faults, lesser(row, rows - 1), row < rows ? length : 0,
                                                       1 << warp_bits, part, parts, filled);
  if (parts > 1) {
    if (thread_index() == 0) partials[block_index()] = total;
    faults.publish();
    if (!arrives_last(counters + row, parts)) return;
    total = fold_partials<Op, threads>(a, faults, partials + row * parts, filled);
  }
  if (row < rows && (thread_index() & ((warp_size << warp_bits) - 1)) == 0) {
    store_element<Outputs>(a, row, Results::at(a, faults, row, total));
  }
}
