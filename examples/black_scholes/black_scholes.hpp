// The prices of European options, by the Black-Scholes formula.
#pragma once

#include <accel/accel.hpp>

namespace examples::black_scholes {

struct Option {
  float spot;
  float strike;
  float years;
};

/// The prices of the calls and of the puts.
using Prices = std::tuple<accel::Vector<float>, accel::Vector<float>>;

/// Prices options at an interest rate and a volatility, both yearly.
accel::Compiled<Prices(accel::Vector<Option>, float, float)> make_pricer(const accel::Backend& backend);

}  // namespace examples::black_scholes

ACCEL_RECORD(examples::black_scholes::Option, spot, strike, years);
