// Prices a book of random options.
#include <algorithm>
#include <cstdio>

#include "black_scholes.hpp"
#include "common/command_line.hpp"
#include "common/timing.hpp"

int main(int argc, char** argv) {
  using namespace accel;
  using namespace examples;
  using namespace examples::black_scholes;
  int count = 1'000'000;
  double rate = 0.02;
  double volatility = 0.3;

  CommandLine line("black_scholes",
                   "Prices random options. --output saves the calls and the puts as two rows of a .npy file.", "");
  line.option("--options", count, 1, 2'000'000'000, "How many to price");
  line.option("--rate", rate, -1, 1, "The yearly interest rate");
  line.option("--volatility", volatility, 1e-6, 10, "The yearly volatility");
  line.when_checking("--options", count, 50'000);

  return line.run(argc, argv, [&](const Settings& settings) {
    const auto random_option = [](auto k) {
      const auto between = [&](float low, float high, int draw) {
        return low + (high - low) * uniform_at<float>(1, k, draw);
      };
      return Exp<Option>{between(80, 120, 0), between(50, 150, 1), between(0.25F, 10, 2)};
    };
    const Vector<Option> options = run(settings.backend, generate(count, random_option));
    const auto pricer = make_pricer(settings.backend);
    const auto price = [&] { return pricer(options, static_cast<float>(rate), static_cast<float>(volatility)); };
    if (settings.benchmark)
      std::printf("That is %.4g million options a second.\n", count / benchmark("All options", price) / 1e6);
    const auto [calls, puts] = with_progress("Pricing", price);

    std::printf("Priced %d options on %s.\n    spot   strike    years     call      put\n", count,
                settings.backend.name().c_str());
    for (int k = 0; k < std::min(count, 5); ++k) {
      const auto [spot, strike, years] = options.at(k);
      std::printf("%8.2f %8.2f %8.2f %8.2f %8.2f\n", spot, strike, years, calls.at(k), puts.at(k));
    }
    if (!settings.output.empty())
      save_npy(settings.output, run(settings.backend, reshape(concat(calls, puts), Shape{2, count})));
  });
}
