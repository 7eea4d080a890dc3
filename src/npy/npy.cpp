// Moves arrays to and from .npy files, a piece at a time.
#include <accel/detail/untyped_npy.hpp>
#include <accel/error.hpp>
#include <accel/shape.hpp>

#include <algorithm>

#include "npy/convert.hpp"
#include "npy/files.hpp"
#include "npy/header.hpp"

namespace accel::npy {
namespace {

constexpr std::size_t piece_elements = 1 << 18;

/// NumPy has no BFloat16, so it is saved as `float`.
Type type_in_file(Type type) { return type == Type::bf16 ? Type::f32 : type; }

/// Yields the row-major position of each element of a column-major file in turn.
class ColumnMajorWalk {
 public:
  explicit ColumnMajorWalk(std::span<const Int> extents) : axes_(extents.size()) {
    std::size_t stride = 1;
    for (std::size_t k = axes_.size(); k-- > 0; stride *= axes_[k].extent) {
      axes_[k] = {static_cast<std::size_t>(extents[k]), stride};
    }
  }

  std::size_t next() {
    const std::size_t current = position_;
    for (Counter& axis : axes_) {
      position_ += axis.stride;
      if (++axis.index < axis.extent) break;
      position_ -= axis.extent * axis.stride;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Counter {
    std::size_t extent = 0, stride = 0, index = 0;
  };

  std::vector<Counter> axes_;
  std::size_t position_ = 0;
};

void check_length(const InputFile& file, const Header& header) {
  const std::size_t present = file.size() - header.data_offset;
  if (present == header.data_bytes) return;
  // NumPy lets several arrays be saved to one open file, and loads the first.
  if (present > header.data_bytes && file.text_at(header.data_offset + header.data_bytes, magic.size()) == magic)
    return;
  throw FileError(std::string(present < header.data_bytes ? "the file is truncated or its header is wrong"
                                                          : "the file is longer than its header says") +
                  ": shape " + shape_text(header.extents) + " of " + type_text(header.type) + " takes " +
                  std::to_string(header.data_bytes) + " bytes, and there are " + std::to_string(present));
}

[[noreturn]] void refuse_type(Type held, Type wanted) {
  throw FileError("the file holds " + type_text(held) + ", which does not convert to " + type_text(wanted) +
                  " without loss; load it as " + type_text(held) + " and cast");
}

void read_elements(const InputFile& file, const Header& header, Type type, std::byte* elements) {
  const std::size_t file_width = detail::size_of(header.type);
  const std::size_t width = detail::size_of(type);
  const std::size_t size = header.data_bytes / file_width;
  std::vector<std::byte> raw;
  std::vector<std::byte> unordered;
  ColumnMajorWalk walk(header.extents);
  for (std::size_t first = 0; first < size; first += piece_elements) {
    const std::size_t count = std::min(piece_elements, size - first);
    raw.resize(count * file_width);
    file.read(header.data_offset + first * file_width, raw);
    normalise(header.type, header.big_endian, raw);
    if (header.fortran_order) unordered.resize(count * width);
    std::byte* converted = header.fortran_order ? unordered.data() : elements + first * width;
    if (!convert(header.type, raw.data(), type, converted, count)) refuse_type(header.type, type);
    for (std::size_t at = 0; at < unordered.size(); at += width)
      std::copy_n(converted + at, width, elements + walk.next() * width);
  }
}

detail::ArrayHandle load(const std::string& path, Type type, std::size_t rank) {
  const InputFile file(path);
  const Header header = parse_header(file.text_at(0, longest_header));
  check_length(file, header);
  if (header.extents.size() != rank) {
    throw FileError("the file has shape " + shape_text(header.extents) + ", of rank " +
                    std::to_string(header.extents.size()) + ", not rank " + std::to_string(rank));
  }
  if (!widens(header.type, type) && header.type != type_in_file(type)) refuse_type(header.type, type);
  detail::ArrayHandle array = detail::make_array(header.extents, {&type, 1});
  read_elements(file, header, type, static_cast<std::byte*>(detail::leaf_to_fill(array, 0)));
  return array;
}

void save(const std::string& path, Type type, const detail::ArrayHandle& array) {
  const std::span<const Int> extents = detail::extents_of(array);
  const auto size = static_cast<std::size_t>(detail::checked_size(extents));
  const Type stored = type_in_file(type);
  const std::string header = format_header(stored, extents);

  OutputFile file(path);
  file.write(std::as_bytes(std::span(header)));
  std::vector<std::byte> raw;
  std::vector<std::byte> converted;
  for (std::size_t first = 0; first < size; first += piece_elements) {
    const std::size_t count = std::min(piece_elements, size - first);
    raw.resize(count * detail::size_of(type));
    converted.resize(count * detail::size_of(stored));
    detail::copy_leaf(array, 0, static_cast<Int>(first), static_cast<Int>(count), raw.data());
    convert(type, raw.data(), stored, converted.data(), count);
    file.write(converted);
  }
  file.commit();
}

}  // namespace
}  // namespace accel::npy

namespace accel::detail {

ArrayHandle read_npy(const std::string& path, Type type, std::size_t rank) {
  try {
    return npy::load(path, type, rank);
  } catch (const FileError& error) {
    throw FileError("load_npy: " + path + ": " + error.what());
  }
}

void write_npy(const std::string& path, Type type, const ArrayHandle& array) {
  wait_for(array);
  try {
    npy::save(path, type, snapshot(array));
  } catch (const FileError& error) {
    throw FileError("save_npy: " + path + ": " + error.what());
  }
}

}  // namespace accel::detail
