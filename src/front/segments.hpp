// Segments of an array's innermost axis, checked on the device where their lengths or offsets are.
#pragma once

#include <optional>

#include "front/skeletons.hpp"

namespace accel::detail::untyped {

inline bool is_segmented(const Over& over) {
  return over.kind == Over::Kind::lengths || over.kind == Over::Kind::offsets;
}

class Segmentation {
 public:
  Segmentation(const ArrayTerm& a, const Over& over, const Call& call);

  /// The segments in one row.
  [[nodiscard]] const Term& count() const { return count_; }
  /// Where a segment of a row starts, and for `count()` where the row ends. Even after a fault it is within the row.
  [[nodiscard]] Term offset(const Term& segment) const { return to_index(read_flat(offsets_, segment)[0]); }
  /// The shape with one element for each segment of each row.
  [[nodiscard]] ArrayTerm folded_shape() const;
  /// The offsets of the segments of all rows in the flattened array, and then its size.
  [[nodiscard]] ArrayTerm flat_offsets(const ArrayTerm& folded) const;

  /// The user's own array, and the `check` that Op::reduce_segments needs beside it.
  struct Unchecked {
    ArrayTerm offsets;
    Term check;
  };
  /// Where it can stand for `flat_offsets`. That saves a pass and a copy.
  [[nodiscard]] std::optional<Unchecked> unchecked() const;

 private:
  ArrayTerm shape_;
  Call call_;
  Term count_;
  ArrayTerm offsets_;
  std::optional<ArrayTerm> given_;
};

}  // namespace accel::detail::untyped
