// Prices against values worked out in double precision.
#include "black_scholes.hpp"
#include "support/nofib.hpp"

namespace examples::black_scholes {
namespace {

using namespace nofib;

TEST_CASE("black_scholes gives the known prices in, at and far out of the money", "[examples]") {
  const auto [calls, puts] = make_pricer(backend())({{42, 40, 0.5F}, {100, 100, 1}, {10, 100, 1}}, 0.1F, 0.2F);
  expect_near(calls, {4.759422, 13.269677, 0}, 2e-5);
  expect_near(puts, {0.808599, 3.753418, 80.483742}, 2e-5);
}

}  // namespace
}  // namespace examples::black_scholes
