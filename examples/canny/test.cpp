// Pictures whose edges are known.
#include "canny.hpp"
#include "support/nofib.hpp"

namespace examples::canny {
namespace {

using namespace nofib;

constexpr Int side = 24;

template <class F>
Image picture(F grey) {
  return {Shape{side, side},
          tabulate(side * side, [&](Int k) { return 0xff000000 + 0x010101 * Pixel(grey(k / side, k % side)); })};
}

TEST_CASE("canny draws a step in each direction as a thin line", "[examples]") {
  const auto detect = make_detector(backend());
  expect_values(detect(picture([](Int, Int x) { return x < 9 ? 20 : 200; }), 50, 100),
                picture([](Int, Int x) { return x == 8 ? 255 : 0; }).to_vector());
  expect_values(detect(picture([](Int y, Int) { return y < 5 ? 200 : 20; }), 50, 100),
                picture([](Int y, Int) { return y == 4 ? 255 : 0; }).to_vector());
  for (const Int slope : {1, -1}) {
    const auto offset = [&](Int y, Int x) { return x - 12 - slope * (y - 12); };
    const Image edges =
        detect(picture([&](Int y, Int x) { return 100 + 80 * std::clamp<Int>(offset(y, x), -1, 1); }), 50, 100);
    for (Int x = 0; x < side; ++x) {
      if (std::abs(offset(10, x)) != 1) CHECK((edges.at(10, x) == 0xffffffff) == (offset(10, x) == 0));
    }
  }
}

TEST_CASE("canny keeps a faint edge only if it leads to a strong one", "[examples]") {
  // A step of h has a gradient of 2.5 h. The first fades from 150 to 35 down the picture, and the second stays at 50.
  const Image steps = picture([](Int y, Int x) { return x < 6 ? 40 + y : x == 6 ? 70 : x < 17 ? 100 - y : 120 - y; });
  const auto detect = make_detector(backend());
  expect_values(detect(steps, 25, 100), picture([](Int, Int x) { return x == 6 ? 255 : 0; }).to_vector());
  CHECK(detect(steps, 100, 100).at(side - 1, 6) == 0xff000000);
  CHECK(detect(steps, 25, 25).at(10, 16) == 0xffffffff);
}

}  // namespace
}  // namespace examples::canny
