// The segmented fold. Its work is divided into spans of elements, whatever the segments' lengths; a segment that
// crosses from one span into the next is finished in a second pass.
//
// K has size(), segments(), offsets(), outputs(), combine, prefetch(position), elements(first, n, out), and
// values(segment, totals, n, out); with `checks_offsets` also check(first, n, out). In a run that has failed the
// offsets may be anything, which must do no harm.
#pragma once

#include "output.hpp"
#include "tree.hpp"

namespace accel::cpu {

template <class K>
class SegmentedFold {
 public:
  using Element = typename K::Element;

  ACCEL_FN explicit SegmentedFold(const K& k) : k_(k), offsets_(k.offsets()), size_(k.size()) {}

  ACCEL_FN void run() {
    if constexpr (K::checks_offsets) check_offsets();
    const i64 spans = max(divide_up(size_, span), i64(1));
    ends_ = reinterpret_cast<Ends*>(k_.host.allocate(k_.host, spans * i64(sizeof(Ends))));
    if (ends_ == nullptr) return;
    k_.parallel(spans, span * K::cost, [&](i64 begin, i64 end) {
      for (i64 s = begin; s < end; ++s) fold_span(s, s + 1 == spans);
    });
    k_.parallel(spans - 1, 64 * K::cost, [&](i64 begin, i64 end) {
      for (i64 s = begin; s < end; ++s) finish_crossing(s);
    });
  }

 private:
  static constexpr i64 chunk = K::chunk, span = 16 * chunk, none = -1;
  /// Unless segments are tiny, they are folded in steps of this many elements, so that most take no branch.
  static constexpr i64 window = chunk >= 1024 ? 64 : chunk >= 512 ? 32 : 16;

  ACCEL_FN i64 offset(i64 segment) const { return i64(offsets_[segment]); }

  /// The totals of a span's elements that belong to a segment that starts before it, and to one that ends after it.
  struct Ends {
    Element head, tail;
    i64 crossing;  ///< The segment of `tail`.
  };

  ACCEL_FN void check_offsets() const {
    constexpr i64 batch = 1024;
    const i64 count = k_.segments() + 1;
    k_.parallel(divide_up(count, batch), batch * 4, [&](i64 begin, i64 end) {
      Tile<typename K::Checked, batch> unused;
      for (i64 b = begin; b < end; ++b) k_.check(b * batch, min(batch, count - b * batch), unused.columns());
    });
  }

  /// The first segment that starts at `position` or later, else their count.
  ACCEL_OUTLINED i64 first_starting_at(i64 position) const {
    i64 low = 0;
    for (i64 high = k_.segments(); low < high;) {
      const i64 middle = low + (high - low) / 2;
      if (offset(middle) < position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  template <class Columns>
  ACCEL_FN Element fold_part(const Columns& elements, i64 n, bool is_window, const Columns& spare) const {
    if constexpr (K::reduces) {
      if (is_window) return fold_masked<window>(k_, elements, i32(n), window);
    }
    return fold_range(k_, elements, n, spare);
  }

  /// Writes the segments that start and end in the span.
  ACCEL_OUTLINED void fold_span(i64 number, bool is_last) const {
    const i64 begin = number * span, end = min(begin + span, size_);
    const i64 first = number == 0 ? 0 : first_starting_at(begin);
    const i64 stop = is_last ? k_.segments() : first_starting_at(end);
    Ends& ends = ends_[number];
    ends.crossing = !is_last && first < stop && offset(stop) > end ? stop - 1 : none;
    const i64 whole = ends.crossing == none ? stop : stop - 1;

    const bool uses_windows = K::reduces && size_ >= k_.segments() * (window / 8);
    Tile<Element, chunk + range_slack> elements, spare;
    Tile<Element, K::tile> totals;
    i64 position = begin, loaded_from = begin, loaded_to = begin, written = first;
    // The head comes first, as if it were the rest of the segment before.
    for (i64 segment = first - 1; segment < max(stop, first); ++segment) {
      Element total{};
      bool fresh = true;
      for (const i64 to = min(offset(segment + 1), end); position < to; fresh = false) {
        if (position == loaded_to) {
          loaded_from = position;
          loaded_to = min(position + chunk, end);
          k_.elements(loaded_from, loaded_to - loaded_from, elements.columns());
        }
        // Memory would else lie idle while short segments are folded.
#pragma unroll
        for (i64 line = 0; line < 4; ++line) k_.prefetch(position + 2 * chunk + line * window / 4);
        const i64 n = min(min(to, loaded_to) - position, uses_windows ? window : chunk);
        const Element part =
            fold_part(elements.columns().from(position - loaded_from), n, uses_windows, spare.columns());
        total = fresh ? part : k_.combine(total, part);
        position += n;
      }
      if (segment < first || segment == whole) {
        (segment < first ? ends.head : ends.tail) = total;
        continue;
      }
      totals.columns().set(segment - written, total);
      if (segment + 1 - written == K::tile || segment + 1 == whole) {
        k_.values(written, totals.columns(), segment + 1 - written, k_.outputs().from(written));
        written = segment + 1;
      }
    }
  }

  ACCEL_FN void finish_crossing(i64 number) const {
    const i64 segment = ends_[number].crossing;
    if (segment == none) return;
    Element total = ends_[number].tail;
    ACCEL_SCALAR
    for (i64 s = number + 1; s * span < min(offset(segment + 1), size_); ++s) total = k_.combine(total, ends_[s].head);
    Tile<Element, 1> totals;
    totals.columns().set(0, total);
    k_.values(segment, totals.columns(), 1, k_.outputs().from(segment));
  }

  const K& k_;
  decltype(k_.offsets()) offsets_;
  i64 size_;
  Ends* ends_ = nullptr;
};

template <class K>
ACCEL_FN void run_segments(const K& k) {
  SegmentedFold<K>(k).run();
}

}  // namespace accel::cpu
