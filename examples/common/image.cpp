// PNG files, through libpng.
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

constexpr bool little_endian = std::endian::native == std::endian::little;
constexpr accel::Int most_pixels = 1 << 28;

/// On libpng's full interface, as some versions of the simplified one garble interlaced 16-bit files.
struct PngReader {
  std::string error;
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &error, on_error, [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
  accel::Shape<2> shape;
  std::unique_ptr<Pixel[]> pixels;

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  static void on_error(png_structp png, const char* message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  /// An error jumps back to the top, so no local here may have a destructor.
  bool read(std::FILE* file) {
    if (info == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_init_io(png, file);
    png_read_info(png, info);
    shape = accel::Shape{png_get_image_height(png, info), png_get_image_width(png, info)};
    if (shape.size() > most_pixels) png_error(png, "it has more than 2^28 pixels");
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 255, little_endian ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
    if (!little_endian) {
      png_set_bgr(png);
      png_set_swap_alpha(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    pixels = std::make_unique_for_overwrite<Pixel[]>(shape.size());
    for (accel::Int k = 0; k < passes * shape[0]; ++k) {
      png_read_row(png, reinterpret_cast<png_bytep>(&pixels[k % shape[0] * shape[1]]), nullptr);
    }
    return true;
  }
};

}  // namespace

Image read_png(const std::string& path) {
  const auto failure = [&](const std::string& why) { return accel::FileError("cannot read " + path + ": " + why); };
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
  if (file == nullptr) throw failure(std::strerror(errno));
  PngReader reader;
  if (reader.read(file.get())) return {reader.shape, std::span(reader.pixels.get(), reader.shape.size())};
  if (std::ferror(file.get()) != 0) throw failure(std::strerror(errno));
  throw failure(std::feof(file.get()) != 0 ? "it is not a whole PNG file" : reader.error);
}

void write_png(const std::string& path, const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.extent(1)),
                .height = static_cast<png_uint_32>(image.extent(0)),
                .format = little_endian ? PNG_FORMAT_RGBA : PNG_FORMAT_ABGR};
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
