// A chain of stencils, and then an array loop that follows the edges. It is all in integers, so every backend agrees.
#include "canny.hpp"

namespace examples::canny {
namespace {

using namespace accel;

enum class Mark : std::uint8_t { none, weak, strong };

/// What the blur multiplies the greys by.
constexpr int gain = 16 * 16;

/// As it looks on a white page.
Exp<int> grey(const Exp<Pixel>& pixel) {
  const auto channel = [&](int k) { return cast<int>(pixel >> 8 * k & 255); };
  const auto luma = (77 * channel(0) + 150 * channel(1) + 29 * channel(2)) / 256;
  return 255 - (255 - luma) * channel(3) / 255;
}

Acc<int, 2> blur(const Acc<int, 2>& image) {
  const auto along = [](int y, int x) {
    return
        [=](auto at) { return at(-2 * y, -2 * x) + 4 * at(-y, -x) + 6 * at(0, 0) + 4 * at(y, x) + at(2 * y, 2 * x); };
  };
  return stencil(stencil(image, boundary::clamp, along(0, 1)), boundary::clamp, along(1, 0));
}

/// The square of the gradient, and its direction in eighths of a turn, from 0 for across to 2 for down.
auto sobel(const Neighbourhood<int, 2>& at) {
  const auto dx = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  const auto dy = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  const auto dwarfs = [](auto a, auto b) { return 53 * abs(a) >= 128 * abs(b); };  // 53 / 128 is tan(22.5 degrees).
  const auto direction = select(dwarfs(dx, dy), 0, select(dwarfs(dy, dx), 2, select((dx < 0) == (dy < 0), 1, 3)));
  return std::tuple{cast<Int>(dx) * dx + cast<Int>(dy) * dy, cast<std::uint8_t>(direction)};
}

/// Marks the pixels where the gradient peaks along its own direction.
Acc<Mark, 2> ridges(const Acc<int, 2>& blurred, const Exp<Int>& low, const Exp<Int>& high) {
  const auto [strengths, directions] = unzip(stencil(blurred, boundary::clamp, sobel));
  return stencil(strengths, boundary::constant(0), directions, boundary::clamp, [&](auto at, auto direction_at) {
    const auto peaks = [&](int direction, int y, int x) {
      return direction_at(0, 0) == direction && at(0, 0) > at(-y, -x) && at(0, 0) >= at(y, x);
    };
    const auto is_ridge = peaks(0, 0, 1) || peaks(1, 1, 1) || peaks(2, 1, 0) || peaks(3, 1, -1);
    return select(is_ridge && at(0, 0) > low * low, select(at(0, 0) > high * high, Mark::strong, Mark::weak),
                  Mark::none);
  });
}

/// Makes weak marks strong where they touch strong ones, until none does.
Acc<Mark, 2> follow(const Acc<Mark, 2>& marks) {
  const auto spread = [](auto at) {
    Exp<bool> touches = false;
    for (int k = 0; k < 9; ++k) touches |= at(k / 3 - 1, k % 3 - 1) == Mark::strong;
    return select(touches && at(0, 0) == Mark::weak, Mark::strong, at(0, 0));
  };
  const auto step = [&](auto state) {
    const auto before = std::get<0>(state);
    const auto after = stencil(before, boundary::clamp, spread);
    return std::tuple{after, any(after != before)};
  };
  const auto changed = [](auto state) { return std::get<1>(state); };
  return std::get<0>(while_loop(std::tuple{marks, unit(true)}, changed, step));
}

}  // namespace

Compiled<Image(Image, int, int)> make_detector(const Backend& backend) {
  return compile(backend, [](Acc<Pixel, 2> image, Exp<int> low, Exp<int> high) {
    const auto marks = follow(ridges(blur(map(image, grey)), gain * low, gain * high));
    return select(marks == Mark::strong, Pixel{0xffffffff}, Pixel{0xff000000});
  });
}

}  // namespace examples::canny
