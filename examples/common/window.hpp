// A live window for --window, where SDL2 was installed at build time.
#pragma once

#include <memory>
#include <string>

#include "common/image.hpp"

namespace examples {

/// What the user has done since the last poll. Positions and distances are in the image's pixels.
struct Input {
  bool closed = false;  ///< By the close button, Escape or Q.
  int mouse_x = 0;
  int mouse_y = 0;
  int drag_x = 0;
  int drag_y = 0;
  int wheel = 0;      ///< Notches away from the user.
  std::string typed;  ///< Printable keys.
};

class Window {
 public:
  /// Throws if there is no SDL2 or no display.
  Window(const std::string& title, int width, int height);
  ~Window();

  /// Shows an image of the window's size.
  void show(const Image& image);
  /// Returns at once.
  Input poll();
  /// Sleeps until the user does something.
  Input wait();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace examples
