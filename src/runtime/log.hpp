// What `ACCEL_LOG` shows on stderr. It is a comma-separated list of the topics' names, or "all".
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace accel::runtime {

enum class Topic : std::uint8_t { ir, source, compile, launch, transfer };

/// Cheap: ask before building a message.
bool logs(Topic topic);
/// Writes "accel TOPIC: message" and a newline in one piece, if the topic is on.
void log(Topic topic, std::string_view message);

/// Such as "12.5", in any locale.
std::string decimal(double value, int places = 1);

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace accel::runtime
