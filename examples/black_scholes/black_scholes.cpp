// One map from a record to a pair. Each field is an array of its own in memory, so `unzip` costs nothing.
#include "black_scholes.hpp"

#include <numbers>

namespace examples::black_scholes {

using namespace accel;

Compiled<Prices(Vector<Option>, float, float)> make_pricer(const Backend& backend) {
  return compile(backend, [](Acc<Option, 1> options, Exp<float> rate, Exp<float> volatility) {
    const auto normal_cdf = [](auto x) { return erfc(x * (-1 / std::numbers::sqrt2)) / 2; };
    return unzip(map(options, [&](Exp<Option> option) {
      const auto spread = volatility * sqrt(option.years);
      const auto discounted = option.strike * exp(-rate * option.years);
      const auto d = log(option.spot / discounted) / spread + spread / 2;
      const auto call = option.spot * normal_cdf(d) - discounted * normal_cdf(d - spread);
      const auto put = discounted * normal_cdf(spread - d) - option.spot * normal_cdf(-d);
      return std::tuple{call, put};
    }));
  });
}

}  // namespace examples::black_scholes
