// Animated GIF files, where giflib was installed at build time.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace examples {

/// Red in the lowest byte of each colour, then green and blue.
using Palette = std::array<std::uint32_t, 256>;

/// An animation that repeats at 25 frames a second. Failures throw accel::FileError.
class GifWriter {
 public:
  static bool available();

  GifWriter(std::string path, int width, int height, const Palette& palette);
  GifWriter(const GifWriter&) = delete;
  GifWriter& operator=(const GifWriter&) = delete;
  ~GifWriter();

  /// A frame of positions in the palette.
  void add(std::span<std::uint8_t> frame);
  void finish();

 private:
  struct File;
  std::unique_ptr<File> file_;
};

}  // namespace examples
