// PNG files, through libpng's simplified interface.
#include "common/image.hpp"

#include <png.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace examples {

void write_png(const std::string& path, const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.extent(1)),
                .height = static_cast<png_uint_32>(image.extent(0)),
                .format = std::endian::native == std::endian::little ? PNG_FORMAT_RGBA : PNG_FORMAT_ABGR};
  // Not png_image_write_to_file, which removes the path when writing fails, even if it is a device.
  const std::vector<Pixel> pixels = image.to_vector();
  const auto failure = [&](const char* why) { return accel::FileError("cannot write " + path + ": " + why); };
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) throw failure(std::strerror(errno));
  const bool written = png_image_write_to_stdio(&png, file, 0, pixels.data(), 0, nullptr) != 0;
  if (std::fclose(file) != 0) throw failure(std::strerror(errno));
  if (!written) throw failure(png.message);
}

}  // namespace examples
