// Changes the type and the byte order of the elements of a file.
#pragma once

#include <accel/detail/primitive.hpp>

#include <cstddef>
#include <span>

namespace accel::npy {

/// Whether `to` holds every value of `from`.
bool widens(detail::Type from, detail::Type to);

/// Makes the elements little-endian, and each boolean 0 or 1.
void normalise(detail::Type type, bool big_endian, std::span<std::byte> elements);

/// For types that widen, and from `float` to BFloat16. Returns whether every value was kept.
bool convert(detail::Type from, const std::byte* source, detail::Type to, std::byte* destination, std::size_t count);

}  // namespace accel::npy
