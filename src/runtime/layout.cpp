// The arithmetic of strides.
#include "runtime/layout.hpp"

#include <accel/error.hpp>

#include <algorithm>
#include <string>

namespace accel::runtime {

Int Layout::place_of(Int position, std::span<const Int> extents) const {
  Int place = offset;
  for (std::size_t axis = extents.size(); axis-- > 0; position /= extents[axis]) {
    place += position % extents[axis] * strides[axis];
  }
  return place;
}

std::optional<Layout> layout_of(std::span<const Int> extents, std::span<const Int> strides) {
  if (std::find(extents.begin(), extents.end(), 0) != extents.end()) return std::nullopt;
  constexpr Int farthest = Int{1} << 55;
  Layout layout{{strides.begin(), strides.end()}, 0, 1};
  bool is_row_major = true;
  Int inner_size = 1;
  for (std::size_t axis = strides.size(); axis-- > 0; inner_size *= extents[axis]) {
    // The stride of an axis with one element is never used, and some libraries leave anything there.
    if (extents[axis] == 1) layout.strides[axis] = inner_size;
    const Int stride = layout.strides[axis];
    is_row_major = is_row_major && stride == inner_size;
    Int reach = 0;
    if (__builtin_mul_overflow(extents[axis] - 1, stride, &reach) || reach < -farthest || reach > farthest ||
        (layout.span += std::abs(reach)) > farthest) {
      throw ShapeError("the stride " + std::to_string(stride) + " reaches beyond any memory");
    }
    layout.offset -= std::min<Int>(reach, 0);
  }
  if (is_row_major) return std::nullopt;
  return layout;
}

}  // namespace accel::runtime
