// Folds and scans as plain host loops. A row, a column and a segment are all a Line of a flat array.
#pragma once

#include <accel/accel.hpp>

#include <optional>
#include <vector>

namespace nofib {

using accel::Int;

struct Line {
  Int start;
  Int count;
  Int stride = 1;
  [[nodiscard]] Int at(Int k) const { return start + k * stride; }
};
using Lines = std::vector<Line>;

/// The lines along one axis, in the row-major order of the others.
template <auto N>
Lines lines_along(const accel::Shape<N>& shape, int axis) {
  Int outer = 1;
  Int inner = 1;
  for (int k = 0; k < axis; ++k) outer *= shape[k];
  for (int k = axis + 1; k < static_cast<int>(N); ++k) inner *= shape[k];
  Lines lines;
  for (Int o = 0; o < outer; ++o) {
    for (Int i = 0; i < inner; ++i) lines.push_back({o * shape[axis] * inner + i, shape[axis], inner});
  }
  return lines;
}

/// The segments of each of `rows` rows, each made longer by `extra`.
inline Lines lines_of_segments(const std::vector<int>& lengths, Int rows = 1, Int extra = 0) {
  Lines lines;
  Int start = 0;
  for (Int row = 0; row < rows; ++row) {
    for (const int length : lengths) {
      lines.push_back({start, length + extra});
      start += length + extra;
    }
  }
  return lines;
}

inline Lines whole(Int size) { return {{0, size}}; }

enum class From : bool { left, right };

/// What every form of fold and scan gives.
template <class T>
struct Scanned {
  std::vector<T> inclusive;
  std::vector<T> exclusive;  ///< Only with a seed.
  std::vector<T> totals;
};

template <class T, class Op>
Scanned<T> host_scan(const std::vector<T>& values, const Lines& lines, std::type_identity_t<std::optional<T>> seed,
                     Op op, From from = From::left) {
  Scanned<T> result{values, values, {}};
  for (const Line& line : lines) {
    T total = seed.value_or(T{});
    for (Int k = 0; k < line.count; ++k) {
      const Int i = line.at(from == From::left ? k : line.count - 1 - k);
      const T x = values[i];
      result.exclusive[i] = total;
      if (k == 0 && !seed) {
        total = x;
      } else {
        total = from == From::left ? op(total, x) : op(x, total);
      }
      result.inclusive[i] = total;
    }
    result.totals.push_back(total);
  }
  return result;
}

template <class T, class Op>
std::vector<T> host_fold(const std::vector<T>& values, const Lines& lines, std::type_identity_t<std::optional<T>> seed,
                         Op op) {
  return host_scan(values, lines, seed, op).totals;
}

/// An extended scan, whose `longer` lines each hold an exclusive scan and its total.
template <class T>
std::vector<T> host_extend(const Scanned<T>& scanned, const Lines& lines, const Lines& longer, From from) {
  std::vector<T> result(scanned.exclusive.size() + lines.size());
  const Int shift = from == From::left ? 0 : 1;
  for (std::size_t l = 0; l < lines.size(); ++l) {
    for (Int k = 0; k < lines[l].count; ++k) result[longer[l].at(k + shift)] = scanned.exclusive[lines[l].at(k)];
    result[longer[l].at(from == From::left ? lines[l].count : 0)] = scanned.totals[l];
  }
  return result;
}

/// `defaults` with each value combined into its target. Targets outside it are skipped.
template <class T, class Op>
std::vector<T> host_scatter(const std::vector<T>& values, std::vector<T> defaults, const std::vector<int>& targets,
                            Op op) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (targets[i] < 0 || targets[i] >= std::ssize(defaults)) continue;
    const T old = defaults[targets[i]];
    defaults[targets[i]] = op(old, values[i]);
  }
  return defaults;
}

/// The values at the positions that `keep` accepts.
template <class T, class Keep>
std::vector<T> host_compact(const std::vector<T>& values, Keep keep) {
  std::vector<T> kept;
  for (Int i = 0; i < std::ssize(values); ++i) {
    if (keep(i)) kept.push_back(values[i]);
  }
  return kept;
}

}  // namespace nofib
