// Where the elements of a borrowed array lie when they are not in row-major order.
#pragma once

#include <accel/detail/primitive.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace accel::runtime {

/// All in elements. The storage begins at the lowest address that the array reaches.
struct Layout {
  std::vector<Int> strides;
  Int offset = 0;  ///< Of the first element.
  Int span = 0;    ///< From the lowest element to just after the highest.

  /// Where the element at this row-major position is in the storage.
  [[nodiscard]] Int place_of(Int position, std::span<const Int> extents) const;
};

/// What a kernel is specialised for.
enum class Spacing : std::uint8_t { row_major, pitched, strided };

/// None where the strides are those of row-major order, or are empty. Throws ShapeError if they reach too far.
std::optional<Layout> layout_of(std::span<const Int> extents, std::span<const Int> strides);

inline Spacing spacing_of(const std::optional<Layout>& layout) {
  if (!layout) return Spacing::row_major;
  return layout->strides.back() == 1 ? Spacing::pitched : Spacing::strided;
}

}  // namespace accel::runtime
