// The threads that a CPU backend works with.
#pragma once

#include <accel/detail/primitive.hpp>

#include <functional>

#include "cpu/plugin.hpp"

namespace accel::cpu {

/// A cheap handle, valid until the process ends.
class Team {
 public:
  /// 0 is a thread for each core. Throws BackendError without the plugin.
  explicit Team(int threads);

  [[nodiscard]] int size() const { return size_; }

  /// As `Host::parallel`.
  void parallel(Int count, Int grain, Host::Body body, const void* closure) const;
  void parallel(Int count, Int grain, const std::function<void(Int begin, Int end)>& body) const;

 private:
  int size_;
  Threads* threads_;
};

}  // namespace accel::cpu
