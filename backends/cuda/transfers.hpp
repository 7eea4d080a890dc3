// Copies between ordinary host memory and the GPU. The driver stages these on one thread, at a fraction of the bus's
// rate; here several threads each stage chunks through two pinned buffers.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "cuda/context.hpp"

namespace accel::cuda {

class Transfers {
 public:
  Transfers(const Context& context, std::size_t chunk_bytes) : context_(context), chunk_bytes_(chunk_bytes) {}

  /// `source` may change once this returns.
  void upload(void* destination, const void* source, std::size_t bytes);
  /// Waits.
  void download(void* destination, const void* source, std::size_t bytes);

 private:
  struct Stage {
    Owned<void> memory;
    Owned<DriverEvent> copied;
  };
  /// One thread's buffers: it fills or empties one while the bus works on the other.
  using Lane = std::array<Stage, 2>;
  /// Gives the offset of the next chunk that no thread has taken, which may be past the end.
  using NextChunk = std::function<std::size_t()>;

  void in_lanes(std::size_t bytes, const std::function<void(Lane&, const NextChunk&)>& work);
  Lane take_lane();

  const Context& context_;
  std::size_t chunk_bytes_;
  std::mutex mutex_;
  std::vector<Lane> idle_lanes_;
};

}  // namespace accel::cuda
