// GIF files, through giflib.
#include "common/gif.hpp"

#include <accel/error.hpp>

#ifdef ACCEL_HAS_GIFLIB
#include <gif_lib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace examples {

/// The stream is ours because giflib does not notice a failure to close its own.
struct GifWriter::File {
  std::string path;
  std::FILE* stream = nullptr;
  GifFileType* gif = nullptr;

  ~File() {
    if (gif != nullptr) EGifCloseFile(gif, nullptr);
    if (stream != nullptr) std::fclose(stream);
  }

  void require(bool succeeded) const {
    if (!succeeded) throw accel::FileError("cannot write " + path + ": " + std::strerror(errno));
  }
};

bool GifWriter::available() { return true; }

GifWriter::GifWriter(std::string path, int width, int height, const Palette& palette)
    : file_(std::make_unique<File>()) {
  const auto write = [](GifFileType* gif, const GifByteType* bytes, int count) {
    return static_cast<int>(std::fwrite(bytes, 1, count, static_cast<std::FILE*>(gif->UserData)));
  };
  File& file = *file_;
  file.path = std::move(path);
  file.stream = std::fopen(file.path.c_str(), "wb");
  file.require(file.stream != nullptr);
  file.gif = EGifOpen(file.stream, write, nullptr);
  file.require(file.gif != nullptr);

  std::array<GifColorType, 256> colours{};
  for (std::size_t k = 0; k < colours.size(); ++k) {
    colours[k] = {GifByteType(palette[k]), GifByteType(palette[k] >> 8), GifByteType(palette[k] >> 16)};
  }
  const ColorMapObject map{.ColorCount = colours.size(), .BitsPerPixel = 8, .Colors = colours.data()};
  constexpr std::array<GifByteType, 3> repeat_for_ever{1, 0, 0};
  EGifSetGifVersion(file.gif, true);
  file.require(EGifPutScreenDesc(file.gif, width, height, 8, 0, &map) == GIF_OK &&
               EGifPutExtensionLeader(file.gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
               EGifPutExtensionBlock(file.gif, 11, "NETSCAPE2.0") == GIF_OK &&
               EGifPutExtensionBlock(file.gif, repeat_for_ever.size(), repeat_for_ever.data()) == GIF_OK &&
               EGifPutExtensionTrailer(file.gif) == GIF_OK);
}

void GifWriter::add(std::span<std::uint8_t> frame) {
  GifFileType* gif = file_->gif;
  const GraphicsControlBlock timing{.DelayTime = 4, .TransparentColor = NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&timing, extension.data());
  file_->require(EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()) == GIF_OK &&
                 EGifPutImageDesc(gif, 0, 0, gif->SWidth, gif->SHeight, false, nullptr) == GIF_OK &&
                 EGifPutLine(gif, frame.data(), static_cast<int>(frame.size())) == GIF_OK);
}

void GifWriter::finish() {
  file_->require(EGifCloseFile(std::exchange(file_->gif, nullptr), nullptr) == GIF_OK &&
                 std::ferror(file_->stream) == 0);
  file_->require(std::fclose(std::exchange(file_->stream, nullptr)) == 0);
}

#else

namespace examples {

struct GifWriter::File {};

bool GifWriter::available() { return false; }

GifWriter::GifWriter(std::string path, int /*width*/, int /*height*/, const Palette& /*palette*/) {
  throw accel::FileError("cannot write " + path +
                         ": GIFs need giflib; install libgif-dev and configure the build again");
}
void GifWriter::add(std::span<std::uint8_t> /*frame*/) {}
void GifWriter::finish() {}

#endif

GifWriter::~GifWriter() = default;

}  // namespace examples
