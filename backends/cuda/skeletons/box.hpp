// The host's side of device/boxes.cuh.
#pragma once

#include <vector>

#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

/// Adds the i64 parameters `name`0, `name`1... to a kernel's `extras`, and returns them in braces.
inline std::string per_axis(std::string& extras, std::string_view name, std::size_t rank) {
  std::string list = "{";
  for (std::size_t axis = 0; axis < rank; ++axis) {
    extras += cat(", i64 ", name, axis);
    list += cat(name, axis, ", ");
  }
  return list + "}";
}

/// A box within a grid; empty at first.
struct Box {
  explicit Box(std::vector<Int> grid) : extent(std::move(grid)), begin(extent.size()), end(extent.size()) {}

  /// Adds a box's parameters to a kernel's `extras`, and returns the declaration of `box`.
  static std::string declare(std::string& extras, std::size_t rank) {
    std::string text = cat("const Box<", rank, "> box{");
    for (const char* bound : {"extent", "begin", "end"}) text += per_axis(extras, bound, rank) + ", ";
    return text + "};\n";
  }

  void append_to(std::vector<std::uint64_t>& words) const {
    for (const auto* bound : {&extent, &begin, &end}) words.insert(words.end(), bound->begin(), bound->end());
  }

  [[nodiscard]] Int count_outside() const {
    Int all = 1;
    Int inside = 1;
    for (std::size_t axis = 0; axis < extent.size(); ++axis) {
      all *= extent[axis];
      inside *= end[axis] - begin[axis];
    }
    return all - inside;
  }

  std::vector<Int> extent, begin, end;
};

}  // namespace accel::cuda
