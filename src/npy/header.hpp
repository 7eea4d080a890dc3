// The header of a .npy file: a magic string, a version, a length, and a Python dictionary as text.
#pragma once

#include <accel/detail/primitive.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace accel::npy {

using detail::Type;

inline constexpr std::string_view magic = "\x93NUMPY";
/// NumPy itself refuses more than 10,000 unless told otherwise.
inline constexpr std::size_t longest_header = 1 << 17;

struct Header {
  Type type = Type::none;
  bool big_endian = false;
  bool fortran_order = false;
  std::vector<Int> extents;
  std::size_t data_offset = 0;
  std::size_t data_bytes = 0;
};

/// `start` is the first `longest_header` bytes of the file, or all of a shorter one. Throws FileError.
Header parse_header(std::string_view start);

/// For row-major, little-endian data. NumPy has no BFloat16.
std::string format_header(Type type, std::span<const Int> extents);

/// As NumPy writes them: "float32" and "(3,)".
std::string type_text(Type type);
std::string shape_text(std::span<const Int> extents);

}  // namespace accel::npy
