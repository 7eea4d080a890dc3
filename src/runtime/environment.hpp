// Settings from environment variables.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace accel::runtime {

/// Empty if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// `otherwise` if it is not set to a whole number.
inline std::uint64_t environment_number(const char* name, std::uint64_t otherwise) {
  const std::string text = environment(name);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? number : otherwise;
}

/// Whether it is set to anything but 0.
inline bool environment_flag(const char* name) {
  const std::string text = environment(name);
  return !text.empty() && text != "0";
}

inline std::string temporary_directory() {
  const std::string chosen = environment("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

}  // namespace accel::runtime
