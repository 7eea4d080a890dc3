// Named ranges on the timelines of NVIDIA's profilers.
#pragma once

#include <string>

namespace accel::cuda {

/// Lasts until the end of the scope. It does nothing unless `is_shown`.
class NvtxRange {
 public:
  /// Whether a profiler has started this process, and the toolkit's NVTX library is there.
  static bool is_shown();

  explicit NvtxRange(const std::string& name);
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
  ~NvtxRange();
};

}  // namespace accel::cuda
