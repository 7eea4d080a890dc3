// A step against a host loop, and where the camera puts bodies.
#include "nbody.hpp"
#include "support/nofib.hpp"

namespace examples::nbody {
namespace {

using namespace nofib;

TEST_CASE("a step of nbody matches a host loop", "[examples]") {
  const Bodies start = galaxies(backend(), 131, 1);
  const auto before = start.to_vector();
  const auto after = make_step(backend())(start, 0.5F).to_vector();
  REQUIRE(after.size() == 131);
  double error = 0;
  for (std::size_t k = 0; k < after.size(); ++k) {
    const std::complex<double> position(before[k].x, before[k].y);
    std::complex<double> velocity(before[k].vx, before[k].vy);
    for (const Body& other : before) {
      const auto offset = std::complex<double>(other.x, other.y) - position;
      velocity += 0.5 * other.mass * offset / std::pow(norm(offset) + softening * softening, 1.5);
    }
    error += abs(std::complex<double>(after[k].vx, after[k].vy) - velocity);
    error += abs(std::complex<double>(after[k].x, after[k].y) - position - 0.5 * velocity);
  }
  CHECK(error < 1e-3);
}

TEST_CASE("nbody's camera brightens crowds and skips what is out of view", "[examples]") {
  const Bodies bodies{{1, 1, -1}, {1, 2, -2}, {1, -1, 1}, {1, 3.5F, 0}, {1, 0, -1e30F}};
  expect_values<uint8_t>(make_camera(backend())(bodies, 2), {0, 18, 10, 0});
}

}  // namespace
}  // namespace examples::nbody
