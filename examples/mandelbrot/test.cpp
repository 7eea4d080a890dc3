// The picture against known points and a host loop.
#include "mandelbrot.hpp"
#include "palette.hpp"
#include "support/nofib.hpp"

namespace examples::mandelbrot {
namespace {

using namespace nofib;

TEMPLATE_TEST_CASE("mandelbrot colours known points, and a new view compiles nothing", "[examples]", float, double) {
  const Renderer render = make_renderer<TestType>(backend());
  const auto colours = palette();
  const auto colour_of = [&](double x, double y) { return render(View{.x = x, .y = y, .span = 2}, 2, 2).at(1, 1); };
  CHECK(colour_of(1, 0) == colours.at(2005));
  const auto compiled = backend().stats().kernels_compiled;
  CHECK(colour_of(0.5, 0) == colours.at(143));
  CHECK(colour_of(4, 0) == colours.at(1664));
  CHECK(colour_of(0, 0) == black);
  CHECK(colour_of(-2, 0) == black);
  CHECK(colour_of(0, 1) == black);
  render(View{.span = 1e-3, .depth = 77, .bound = 4, .julia = true}, 2, 2);
  CHECK(backend().stats().kernels_compiled == compiled);
}

TEST_CASE("mandelbrot is black where a host loop does not escape", "[examples]") {
  const View view{.x = -0.4, .y = 0.1, .span = 3, .depth = 20, .julia = GENERATE(false, true)};
  const auto stays = tabulate(30 * 41, [&](Int k) {
    const Int row = k / 41;
    std::complex z(view.x + (double(k % 41) - 20.5) * 3 / 41, view.y + double(row - 15) * 3 / 41);
    const auto c = view.julia ? std::complex(view.julia_x, view.julia_y) : z;
    int rounds = 0;
    for (; rounds < view.depth && norm(z) < view.bound; ++rounds) z = z * z + c;
    return rounds == view.depth;
  });
  expect_array(make_renderer<double>(backend().with({.check = true}))(view, 41, 30) == black, Shape{30, 41}, stays);
}

TEST_CASE("mandelbrot's palette passes through its knots", "[examples]") {
  CHECK(palette().at(0) == 0xff640700);
  CHECK(palette().at(860) == 0xffffffed);
  CHECK(palette().at(1316) == 0xff00aaff);
}

}  // namespace
}  // namespace examples::mandelbrot
