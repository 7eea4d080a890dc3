// The fold and row skeletons, which work on a block of rows at a time.
//
// A stage S has Element, combine, totals(), and elements(row, position, fresh, so_far, n, out), which gives the
// elements if `fresh` and else combines `so_far` with them; or, if it reduces along positions, total(row, position, n).
// Across rows, if `jam` is more than 1, jammed(row, position, so_far, n, out) takes so many positions in one pass.
// Over short rows it has prefetch(position) too. If it `probes`, may_change(row, position, total, n) is false only
// where none of those elements would change the total; if it `probes_roughly`, so is the cheaper may_reach, which ties
// make true.
// K has rows(), length(), outputs(), values(row, n, out) or
// with writes_positions values(row, position, n, out), and the totals of all stages for the block as `known`, from
// `first_row` on. With has_row_values it has row_values(row, n, out) for side_outputs(). With has_columns it has
// add_to_columns(row, fresh, so_far, n, out) for column_outputs(), which have a row for each band() of rows.
#pragma once

#include "output.hpp"
#include "tree.hpp"

namespace accel::cpu {

/// What neighbouring lanes of a vector stand for.
enum class Lanes { positions, rows, short_rows };

/// How many positions one set of lanes folds in turn. A row's spans are folded apart, which keeps float sums accurate.
template <class K>
constexpr i64 span_of = K::lanes == Lanes::rows ? 128 : 16384;

/// Lanes take the terms out of order, and so may overflow where no sum of neighbours does. Such a span is halved until
/// its parts are finite. Only the first term that is itself not finite is sought, so those cost little.
template <class S>
  requires(S::reduces)
ACCEL_OUTLINED typename S::Element fold_halves(const S& s, i64 row, i64 from, i64 n) {
  const auto half = [&](i64 first, i64 count, bool seeks) {
    const auto total = s.total(row, first, count);
    return seeks && count > 1 && !S::is_finite(total) ? fold_halves(s, row, first, count) : total;
  };
  const auto left = half(from, n / 2, true);
  return s.combine(left, half(from + n / 2, n - n / 2, S::is_finite(left)));
}

template <class S>
  requires(S::reduces)
ACCEL_FN typename S::Element fold_span(const S& s, i64 row, i64 from, i64 to) {
  const auto total = s.total(row, from, to - from);
  if constexpr (S::rounds) {
    if (!S::is_finite(total) && to - from > 2) [[unlikely]]
      return fold_halves(s, row, from, to - from);
  }
  return total;
}

template <class S>
ACCEL_FN typename S::Element fold_span(const S& s, i64 row, i64 from, i64 to) {
  Tile<typename S::Element, S::tile> tiles[2];
  auto so_far = tiles[0].columns(), next = tiles[1].columns();
  typename S::Element total{};
  if constexpr (S::commutes) {
    for (i64 first = from; first < to; first += S::tile) {
      const i64 n = min(S::tile, to - first);
      s.elements(row, first, first == from, so_far, n, next);
      if (n == S::tile || first == from) {
        swap(so_far, next);
      } else {
        copy(so_far, next, n);
      }
    }
    total = fold_tile(s, so_far, min(S::tile, to - from), next);
    if (S::is_finite(total) || to - from <= S::tile) return total;
  }
  if constexpr (S::probes) {
    // The first elements change the total too often to probe. Later, each probe that finds a change doubles the run
    // that is then folded, so data that keep rising meet few probes.
    const i64 probe = min(i64(256), S::tile);
    i64 alarms = 0;
    const auto may_change = [&](i64 first, i64 n) ACCEL_INLINED {
      // Random data seldom set so many records, so these are likely to be ties.
      if constexpr (S::probes_roughly) {
        if (alarms < 6) {
          const bool reaches = s.may_reach(row, first, total, n) != 0;
          alarms += reaches ? 1 : 0;
          return reaches;
        }
      }
      return s.may_change(row, first, total, n) != 0;
    };
    for (i64 first = from, run = S::tile; first < to;) {
      if (first != from && !may_change(first, min(probe, to - first))) {
        first += probe, run = probe;
        continue;
      }
      const i64 n = min(run, to - first);
      s.elements(row, first, true, so_far, n, next);
      // The tree goes further than usual, as choices made in turn are branches that are guessed wrong.
      const auto part = fold_tile(s, next, n, so_far, 4);
      total = first == from ? part : s.combine(total, part);
      run = first == from ? probe : min(2 * run, S::tile);
      first += n;
    }
  } else if constexpr (!S::commutes || S::rounds) {
    for (i64 first = from; first < to; first += S::tile) {
      const i64 n = min(S::tile, to - first);
      s.elements(row, first, true, so_far, n, next);
      const auto part = fold_tile(s, next, n, so_far);
      total = first == from ? part : s.combine(total, part);
    }
  }
  return total;
}

template <class S, class Columns>
ACCEL_OUTLINED void combine_rows(const S& s, const Columns& into, const Columns& from, i64 rows, bool fresh) {
  const Columns totals = into, parts = from;
  if (fresh) return copy(totals, parts, rows);
  ACCEL_INDEPENDENT
  for (i64 r = 0; r < rows; ++r) totals.set(r, s.combine(totals.get(r), parts.get(r)));
}

/// Folds the positions from..to-1 of some rows.
template <class S, class Columns>
ACCEL_OUTLINED void fold_rows(const S& s, i64 first_row, i64 rows, i64 from, i64 to, const Columns& totals) {
  if (from == to) return clear(totals, rows);
  if constexpr (S::lanes == Lanes::positions) {
    for (i64 r = 0; r < rows; ++r) {
      for (i64 first = from; first < to; first += span_of<S>) {
        const auto part = fold_span(s, first_row + r, first, min(first + span_of<S>, to));
        totals.set(r, first == from ? part : s.combine(totals.get(r), part));
      }
    }
  } else {
    Tile<typename S::Element, S::block + range_slack> tiles[2];
    auto so_far = tiles[0].columns(), next = tiles[1].columns();
    if constexpr (S::lanes == Lanes::rows) {
      // Only the search for a fault in the operator needs the totals as they were.
      if constexpr (!S::combine_can_fail) next = so_far;
      for (i64 first = from; first < to; first += span_of<S>) {
        const i64 stop = min(first + span_of<S>, to);
        for (i64 position = first; position < stop; swap(so_far, next)) {
          if constexpr (S::jam > 1) {
            if (position != first && position + S::jam <= stop) {
              s.jammed(first_row, position, so_far, rows, next);
              position += S::jam;
              continue;
            }
          }
          s.elements(first_row, position, position == first, so_far, rows, next);
          ++position;
        }
        combine_rows(s, totals, so_far, rows, first == from);
      }
    } else {
      // While the length is even, no pair straddles two rows, so all the rows are halved as one array.
      i64 length = to;
      s.elements(0, first_row * length, true, next, rows * length, so_far);
      prefetch_range(s, (first_row + rows) * length + 2 * S::block, rows * length);
      for (; length % 2 == 0; length /= 2, swap(so_far, next)) pair_up(s, so_far, rows * length, next);
      if (length == 1) return copy(totals, so_far, rows);
      for (i64 r = 0; r < rows; ++r) {
        const auto row = so_far.from(r * length);
        totals.set(r, length < 8 ? fold_in_turn(s, row, length) : fold_range(s, row, length, next));
      }
    }
  }
}

template <class K>
ACCEL_FN i64 rows_in_block(i64 rows, i64 length) {
  if (K::lanes == Lanes::short_rows) return K::block / length;
  if (K::lanes == Lanes::positions) return min(max(span_of<K> / max(length, i64(1)), i64(1)), K::block);
  // Wide blocks read longer runs of memory; narrow ones give more threads work where rows cannot be shared.
  const bool shared = K::shares_rows && length >= 8 * span_of<K>;
  return shared ? K::block : min((rows / (16 * 64) + 1) * 64, K::block);
}

/// Has `find_totals(kernel, first_row, rows)` fill `known` for each block, and writes the outputs.
template <class K, class Find>
ACCEL_FN void for_each_block(const K& k, i64 block, i64 cost_of_row, const Find& find_totals) {
  const i64 rows = k.rows(), width = K::writes_positions ? k.length() : 1;
  const i64 task = K::has_columns ? k.band() : block;
  k.parallel(divide_up(rows, task), task * cost_of_row, [&](i64 begin, i64 end) {
    Tile<typename K::Totals, K::block> known;
    const Output<typename K::Result> output(k.host, k.outputs(), rows * width);
    K mine = k;
    mine.known = known.columns();
    const i64 stop = min(end * task, rows);
    for (i64 first = begin * task; first < stop; first += block) {
      const i64 count = min(block, stop - first);
      mine.first_row = first;
      find_totals(mine, first, count);
      if constexpr (K::has_row_values) mine.row_values(first, count, k.side_outputs().from(first));
      if constexpr (K::has_columns) {
        for (i64 row = first; row < first + count; ++row) {
          const auto totals = k.column_outputs().from(row / task * k.length());
          mine.add_to_columns(row, row % task == 0, totals, k.length(), totals);
        }
      }
      output.template write<K::tile>(
          first * width, (first + count) * width, false, [&](i64 at, i64 n, const auto& out) {
            if constexpr (K::writes_positions) {
              for (i64 done = 0, row = at / width, position = at % width; done < n; ++row, position = 0) {
                const i64 some = min(n - done, width - position);
                mine.values(row, position, some, out.from(done));
                done += some;
              }
            } else {
              mine.values(at, n, out);
            }
          });
    }
  });
}

template <class... Stages, class K>
ACCEL_FN void run_rows(const K& k) {
  const i64 length = k.length();
  for_each_block(k, rows_in_block<K>(k.rows(), length), (length + 1) * K::cost, [&](const K& mine, i64 first, i64 n) {
    (fold_rows(Stages{mine}, first, n, 0, length, Stages{mine}.totals()), ...);
  });
}

/// Where rows are few, each is cut into pieces for the threads to share. The cuts depend on the extents alone.
template <class S, class K>
ACCEL_FN void run_fold(const K& k) {
  const S s{k};
  constexpr i64 enough_tasks = 256;
  const i64 rows = k.rows(), length = k.length();
  if (rows == 0) return;
  const i64 block = rows_in_block<K>(rows, length), blocks = divide_up(rows, block);
  // A few hundred costly elements, such as the paths of a simulation, are work enough for a thread.
  constexpr i64 least = K::lanes == Lanes::positions && K::cost >= 256 ? 256 : span_of<K>;
  const i64 spans = divide_up(length, least);
  const i64 piece = max(divide_up(spans, max(enough_tasks / blocks, i64(1))), i64(1)) * least;
  const i64 pieces = divide_up(length, piece);
  typename S::Element::Columns parts{};
  if (pieces > 1) {
    char* const memory = k.host.allocate(k.host, S::Element::bytes_for(pieces * rows));
    if (memory == nullptr) return;
    parts = S::Element::carve(memory, pieces * rows);
    k.parallel(pieces * blocks, min(block, rows) * piece * K::cost, [&](i64 begin, i64 end) {
      for (i64 task = begin; task < end; ++task) {
        const i64 p = task / blocks, first = task % blocks * block;
        const i64 to = min((p + 1) * piece, length);
        fold_rows(s, first, min(block, rows - first), p * piece, to, parts.from(p * rows + first));
      }
    });
  }
  const i64 last_block = pieces > 1 ? min(block, i64(256)) : block;
  for_each_block(k, last_block, (pieces > 1 ? 8 * pieces : length + 1) * K::cost, [&](const K& mine, i64 first, i64 n) {
    const auto totals = S{mine}.totals();
    if (pieces <= 1) return fold_rows(s, first, n, 0, length, totals);
    for (i64 p = 0; p < pieces; ++p) combine_rows(s, totals, parts.from(p * rows + first), n, p == 0);
  });
}

}  // namespace accel::cpu
