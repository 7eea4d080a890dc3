// Timing for --benchmark, and progress for long runs.
#pragma once

#include <functional>
#include <string>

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

}  // namespace examples
