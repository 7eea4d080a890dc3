// The window, on SDL2.
#include "common/window.hpp"

#include <stdexcept>

#ifdef ACCEL_HAS_SDL2
#include <SDL.h>

namespace examples {
namespace {

std::runtime_error window_failure(const std::string& why) { return std::runtime_error("cannot open a window: " + why); }

template <class T>
auto owned(T* handle, void (*destroy)(T*)) {
  if (handle == nullptr) throw window_failure(SDL_GetError());
  return std::shared_ptr<T>(handle, destroy);
}

struct Video {
  Video() {
    if (SDL_Init(SDL_INIT_VIDEO) != 0) throw window_failure(SDL_GetError());
    // With no display SDL falls back on a window that nobody can see or close.
    if (SDL_GetCurrentVideoDriver() == std::string("offscreen")) {
      SDL_Quit();
      throw window_failure("there is no display");
    }
  }
  ~Video() { SDL_Quit(); }
};

}  // namespace

struct Window::Handles {
  Video video;
  std::shared_ptr<SDL_Window> window;
  std::shared_ptr<SDL_Renderer> renderer;
  std::shared_ptr<SDL_Texture> texture;
  int mouse_x = 0;
  int mouse_y = 0;

  void present() const {
    SDL_RenderClear(renderer.get());
    SDL_RenderCopy(renderer.get(), texture.get(), nullptr, nullptr);
    SDL_RenderPresent(renderer.get());
  }
};

Window::Window(const std::string& title, int width, int height) : handles_(std::make_unique<Handles>()) {
  auto& h = *handles_;
  h.window = owned(SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width, height,
                                    SDL_WINDOW_RESIZABLE),
                   SDL_DestroyWindow);
  h.renderer = owned(SDL_CreateRenderer(h.window.get(), -1, SDL_RENDERER_PRESENTVSYNC), SDL_DestroyRenderer);
  h.texture =
      owned(SDL_CreateTexture(h.renderer.get(), SDL_PIXELFORMAT_ABGR8888, SDL_TEXTUREACCESS_STREAMING, width, height),
            SDL_DestroyTexture);
  SDL_RenderSetLogicalSize(h.renderer.get(), width, height);
}

void Window::show(const Image& image) {
  SDL_UpdateTexture(handles_->texture.get(), nullptr, image.to_vector().data(),
                    static_cast<int>(image.extent(1) * sizeof(Pixel)));
  handles_->present();
}

Input Window::poll() {
  Input input;
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    switch (event.type) {
      case SDL_QUIT: input.closed = true; break;
      case SDL_KEYDOWN: input.closed |= event.key.keysym.sym == SDLK_ESCAPE || event.key.keysym.sym == SDLK_q; break;
      case SDL_TEXTINPUT: input.typed += event.text.text; break;
      case SDL_MOUSEWHEEL: input.wheel += event.wheel.y; break;
      case SDL_WINDOWEVENT: handles_->present(); break;
      case SDL_MOUSEMOTION:
        handles_->mouse_x = event.motion.x;
        handles_->mouse_y = event.motion.y;
        if ((event.motion.state & SDL_BUTTON_LMASK) != 0) {
          input.drag_x += event.motion.xrel;
          input.drag_y += event.motion.yrel;
        }
        break;
      default: break;
    }
  }
  input.mouse_x = handles_->mouse_x;
  input.mouse_y = handles_->mouse_y;
  return input;
}

Input Window::wait() {
  SDL_WaitEvent(nullptr);
  return poll();
}

#else

namespace examples {

struct Window::Handles {};

Window::Window(const std::string& /*title*/, int /*width*/, int /*height*/) {
  throw std::runtime_error("--window needs SDL2: install libsdl2-dev and configure the build again");
}
void Window::show(const Image& /*image*/) {}
Input Window::poll() { return {.closed = true}; }
Input Window::wait() { return poll(); }

#endif

Window::~Window() = default;

}  // namespace examples
