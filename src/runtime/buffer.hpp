// Blocks of memory, and the count of how much of it a backend holds and moves.
#pragma once

#include <accel/backend.hpp>
#include <accel/detail/primitive.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace accel::runtime {

/// Memory on the host or on a device. Its start is aligned to 64 bytes, and its length padded to a multiple of 16.
/// It may be dropped, on any thread, while queued work still uses it.
class Buffer {
 public:
  Buffer(void* address, std::size_t bytes) : address_(address), bytes_(bytes) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  [[nodiscard]] void* address() const { return address_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void* address_;
  std::size_t bytes_;
};

using BufferPtr = std::shared_ptr<Buffer>;

/// Uninitialised host memory. Large blocks are kept for reuse, so that they do not fault their pages in again.
/// Throws OutOfMemory.
BufferPtr allocate_host(std::size_t bytes);

inline constexpr std::size_t most_buffer_bytes = std::size_t{1} << 60;

/// The size of `count` elements. Throws OutOfMemory if no machine could hold them.
std::size_t bytes_for(Int count, detail::Type type);

struct Counters {
  std::atomic<std::uint64_t> kernels_compiled{0};
  std::atomic<std::uint64_t> kernels_launched{0};
  std::atomic<std::uint64_t> bytes_uploaded{0};
  std::atomic<std::uint64_t> bytes_downloaded{0};
  std::atomic<std::uint64_t> live_bytes{0};
  std::atomic<std::uint64_t> peak_bytes{0};

  [[nodiscard]] Stats snapshot() const;
};

}  // namespace accel::runtime
