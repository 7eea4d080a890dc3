// The whole picture is one `generate`, with a loop for each pixel.
#include "mandelbrot.hpp"

#include "palette.hpp"

namespace examples::mandelbrot {

using namespace accel;

namespace {

/// Iterates from the point (x, y) and gives the last z and the count of rounds. Near the set a last bit decides the
/// count, so each fused multiply-add is spelled out: then every backend rounds alike and draws the same picture.
template <class Real>
auto escape(const Exp<View>& view, const Exp<Real>& x, const Exp<Real>& y) {
  const auto c_re = select(view.julia, cast<Real>(view.julia_x), x);
  const auto c_im = select(view.julia, cast<Real>(view.julia_y), y);
  const auto inside = [&](auto state) {
    auto [re, im, rounds] = state;
    return rounds < view.depth && fma(re, re, im * im) < cast<Real>(view.bound);
  };
  const auto step = [&](auto state) {
    auto [re, im, rounds] = state;
    return std::tuple{fma(re, re, fma(-im, im, c_re)), fma(2 * re, im, c_im), rounds + 1};
  };
  return while_loop(std::tuple{x, y, 0}, inside, step);
}

/// How far z overshot the bound gives the count a fraction, which smooths the bands away.
Exp<Int> shade(const Exp<double>& re, const Exp<double>& im, const Exp<int>& rounds) {
  const auto smooth = cast<double>(rounds) + 1 - log2(log2(re * re + im * im) / 2);
  return cast<Int>(256 * sqrt(fmax(smooth, 0)) + 1664) % palette_size;
}

}  // namespace

template <class Real>
Renderer make_renderer(const Backend& backend) {
  return compile(backend, [colours = palette()](Exp<View> view, Exp<int> width, Exp<int> height) {
    const auto pixel_size = view.span / cast<double>(width);
    const auto coordinate = [&](auto index, auto extent, auto centre) {
      return cast<Real>(fma(cast<double>(2 * index - extent), pixel_size / 2, centre));
    };
    return generate(std::tuple{height, width}, [&](auto row, auto column) {
      auto [re, im, rounds] = escape(view, coordinate(column, width, view.x), coordinate(row, height, view.y));
      return select(rounds == view.depth, black, colours(shade(cast<double>(re), cast<double>(im), rounds)));
    });
  });
}

template Renderer make_renderer<float>(const Backend&);
template Renderer make_renderer<double>(const Backend&);

}  // namespace examples::mandelbrot
