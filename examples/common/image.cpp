// PNG files, through libpng's simplified interface.
#include "common/image.hpp"

#include <png.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>

namespace examples {
namespace {

constexpr png_uint_32 pixel_format = std::endian::native == std::endian::little ? PNG_FORMAT_RGBA : PNG_FORMAT_ABGR;
constexpr accel::Int most_pixels = 1 << 28;

}  // namespace

Image read_png(const std::string& path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&png, png_image_free);
  const auto failure = [&](const std::string& why) { return accel::FileError("cannot read " + path + ": " + why); };
  const auto reason = [&]() -> std::string {
    return png.message == std::string("Read Error") ? "it is not a whole PNG file" : png.message;
  };
  if (png_image_begin_read_from_file(&png, path.c_str()) == 0) throw failure(reason());
  const accel::Shape shape{accel::Int{png.height}, accel::Int{png.width}};
  if (shape.size() > most_pixels) throw failure("it has more than " + std::to_string(most_pixels) + " pixels");

  png.format = pixel_format;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // Else libpng takes 16-bit samples for linear light, and brightens them.
  const auto pixels = std::make_unique_for_overwrite<Pixel[]>(shape.size());
  if (png_image_finish_read(&png, nullptr, pixels.get(), 0, nullptr) == 0) throw failure(reason());
  return {shape, std::span(pixels.get(), shape.size())};
}

void write_png(const std::string& path, const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.extent(1)),
                .height = static_cast<png_uint_32>(image.extent(0)),
                .format = pixel_format};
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
