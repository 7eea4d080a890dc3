// Pictures as arrays, and PNG files.
#pragma once

#include <accel/accel.hpp>

#include <cstdint>
#include <string>

namespace examples {

/// Red in the lowest byte, then green, blue and alpha.
using Pixel = std::uint32_t;
using Image = accel::Matrix<Pixel>;

/// The opaque pixel with these channels, each clamped to 0..1.
template <class T>
accel::Exp<Pixel> rgb(const accel::Exp<T>& red, const accel::Exp<T>& green, const accel::Exp<T>& blue) {
  const auto byte = [](const accel::Exp<T>& channel) {
    return accel::cast<Pixel>(accel::cast<std::uint8_t>(channel * 255 + 0.5));
  };
  return byte(red) | byte(green) << 8 | byte(blue) << 16 | 0xff000000U;
}

/// Any kind of PNG: grey or colour, with a palette or alpha, of 1 to 16 bits. Throws accel::FileError.
Image read_png(const std::string& path);

/// Throws accel::FileError.
void write_png(const std::string& path, const Image& image);

}  // namespace examples
