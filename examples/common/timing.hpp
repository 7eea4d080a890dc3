// Timing for --benchmark, and progress for long runs.
#pragma once

#include <functional>
#include <string>
#include <thread>

namespace examples {

/// Calls `work` once to compile it and then for about a second. Prints the median time and returns it, in seconds.
double benchmark(const std::string& label, const std::function<void()>& work);

/// A line that counts steps on stderr, if that is a terminal, and is wiped at the end.
class Progress {
 public:
  Progress(std::string label, int steps);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void step();

 private:
  std::string label_;
  int steps_;
  int done_ = 0;
  bool visible_;
};

/// Counts the seconds on stderr, if that is a terminal, until the thread is destroyed.
std::jthread count_seconds(const std::string& label);

/// The result of `work`, which has no steps to count and prints nothing. Its seconds are shown while it runs.
template <class Work>
auto with_progress(const std::string& label, const Work& work) {
  const std::jthread counter = count_seconds(label);
  return work();
}

}  // namespace examples
