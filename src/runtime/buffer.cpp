// Host memory: small blocks from the C library, large ones mapped and kept for reuse.
#include "runtime/buffer.hpp"

#include <accel/error.hpp>
#include <string>

#include "runtime/mappings.hpp"

namespace accel::runtime {
namespace {

std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

[[noreturn]] void refuse_host_memory(std::size_t bytes) {
  throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes of host memory");
}

class MappedBuffer final : public Buffer {
 public:
  MappedBuffer(Mapping mapping, std::size_t bytes)
      : Buffer(static_cast<char*>(mapping.address) + mapping.start, bytes), mapping_(mapping) {}
  ~MappedBuffer() override { give_back_mapping(mapping_); }

 private:
  Mapping mapping_;
};

/// It aligns a plain block. glibc's `memalign` may never reuse one that it gave, so a loop's memory would grow each
/// round.
class SmallBuffer final : public Buffer {
 public:
  explicit SmallBuffer(std::size_t bytes)
      : SmallBuffer(::operator new(rounded_up(bytes, 16) + alignment - 16), bytes) {}
  ~SmallBuffer() override { ::operator delete(block_); }

 private:
  static constexpr std::size_t alignment = 64;
  static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= 16);

  SmallBuffer(void* block, std::size_t bytes)
      : Buffer(static_cast<char*>(block) + (-reinterpret_cast<std::uintptr_t>(block) % alignment), bytes),
        block_(block) {}

  void* block_;
};

}  // namespace

BufferPtr allocate_host(std::size_t bytes) {
  if (bytes > most_buffer_bytes) refuse_host_memory(bytes);
  try {
    if (bytes < smallest_mapping) return std::make_shared<SmallBuffer>(bytes);
  } catch (const std::bad_alloc&) {
    unmap_idle();
  }
  const Mapping mapping = take_mapping(bytes);
  if (mapping.address == nullptr) refuse_host_memory(bytes);
  return std::make_shared<MappedBuffer>(mapping, bytes);
}

std::size_t bytes_for(Int count, detail::Type type) {
  const std::size_t each = detail::size_of(type);
  if (static_cast<std::size_t>(count) > most_buffer_bytes / each) {
    throw OutOfMemory("cannot allocate " + std::to_string(count) + " elements of " + std::to_string(each) + " bytes");
  }
  return static_cast<std::size_t>(count) * each;
}

Stats Counters::snapshot() const {
  return {kernels_compiled, kernels_launched, bytes_uploaded, bytes_downloaded, peak_bytes};
}

}  // namespace accel::runtime
