// Sizes and timing.
#include "harness.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <utility>

namespace bench {

constexpr double slow_call_milliseconds = 300;

double time_calls(const std::function<void()>& call, const std::function<void()>& wait, int calls) {
  const auto batch = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; ++k) call();
    wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  const int wanted = std::exchange(calls, 1);
  if (const double single = batch(); single > slow_call_milliseconds) return single;
  calls = wanted;
  batch();
  std::array<double, 5> times{};
  std::generate(times.begin(), times.end(), batch);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

Int Bench::scaled(Int full, int rank) const {
  const double extent = static_cast<double>(full) * std::exp2(-static_cast<double>(shrink_) / rank);
  return std::max<Int>(1, std::llround(extent));
}

void Bench::measure_peers(cpu::Contest contest) {
  const double bytes = rows_.back().bytes;
  contest.enter = [&](std::string_view peer, const std::function<void()>& call,
                      const std::function<double()>& checksum) {
    const double milliseconds = time_calls(call, [] {}, calls_in_batch());
    record(peer, milliseconds, checksum(), bytes);
  };
  cpu::peers_of(workload_)(contest);
}

void Bench::record(std::string_view peer, double milliseconds, double checksum, double bytes) {
  rows_.push_back({workload_, std::string(peer), milliseconds, checksum, bytes});
}

}  // namespace bench
