// Timing and progress.
#include "common/timing.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <vector>

namespace examples {

double benchmark(const std::string& label, const std::function<void()>& work) {
  using Clock = std::chrono::steady_clock;
  work();
  std::vector<double> seconds;
  double total = 0;
  while (total < 1 || seconds.size() < 3) {
    const auto start = Clock::now();
    work();
    seconds.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    total += seconds.back();
  }
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  std::printf("%s: %.4g ms (the median of %zu runs)\n", label.c_str(), median * 1e3, seconds.size());
  return median;
}

Progress::Progress(std::string label, int steps)
    : label_(std::move(label)), steps_(steps), visible_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (visible_) std::fputs("\r\033[K", stderr);
}

void Progress::step() {
  ++done_;
  const bool new_percent = 100L * done_ / steps_ != 100L * (done_ - 1) / steps_;
  if (visible_ && new_percent) std::fprintf(stderr, "\r%s: %d of %d", label_.c_str(), done_, steps_);
}

std::jthread count_seconds(const std::string& label) {
  if (isatty(STDERR_FILENO) == 0) return {};
  return std::jthread([label](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    int seconds = 0;
    while (!timer.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
      std::fprintf(stderr, "\r%s: %d s", label.c_str(), ++seconds);
    }
    if (seconds > 0) std::fputs("\r\033[K", stderr);
  });
}

}  // namespace examples
