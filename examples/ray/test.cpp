// Single rays whose light is worked out by hand.
#include "ray.hpp"
#include "support/nofib.hpp"

namespace examples::ray {
namespace {

using namespace nofib;

TEST_CASE("ray finds the sky, the floor, a shadow and a reflection", "[examples]") {
  const auto red_of = compile([](Acc<Sphere, 1> spheres, V origin, V direction, Exp<int> bounces) {
    return unit(trace(spheres, origin, direction, bounces).x);
  });
  const auto red = [&](const Vector<Sphere>& spheres, Vec direction, int bounces) {
    return Approx(red_of(spheres, Vec{0.5F, 1, 0.5F}, direction, bounces).value()).margin(2e-3);
  };
  const Vec up{0, 1, 0};
  const Vec down{0, -1, 0};
  const double zenith = 0.8 - 0.75;
  const double sunlit_tile = 0.75 * 0.8 * (0.15 + 0.85 * 0.8);
  CHECK(red({}, up, 4) == zenith);
  CHECK(red({}, down, 0) == sunlit_tile);
  CHECK(red({}, down, 4) == sunlit_tile + 0.25 * zenith);

  const Sphere towards_the_sun{{0.5F - 4.8F, 8, 0.5F - 3.6F}, 1, {}, 0};
  CHECK(red({towards_the_sun}, down, 0) == 0.75 * 0.8 * 0.15);

  const Sphere mirror{{0.5F, 1.2F, 0.5F}, 0.1F, {}, 1};
  const Sphere behind_it{{0.5F, 3, 0.5F}, 0.1F, {1, 1, 1}, 0};
  CHECK(red({behind_it, mirror}, up, 1) == sunlit_tile);
  CHECK(red({mirror, behind_it}, up, 1) == sunlit_tile);
}

TEST_CASE("ray's picture has the sky above and a sphere in the middle", "[examples]") {
  const Vector<Sphere> spheres{{{0.2F, 1, 0}, 1, {1, 0, 0}, 0}};
  const Image image = make_renderer(backend().with({.check = true}))(spheres, 16, 12, 2);
  CHECK((image.at(0, 0) >> 16 & 255) > (image.at(0, 0) & 255));
  CHECK((image.at(6, 8) & 255) > 100);
  CHECK((image.at(6, 8) >> 8 & 255) < 70);
}

}  // namespace
}  // namespace examples::ray
