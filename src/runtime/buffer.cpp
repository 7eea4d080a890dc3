// Host memory: small blocks from the C library, large ones mapped and kept for reuse.
#include "runtime/buffer.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <accel/error.hpp>
#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

namespace accel::runtime {
namespace {

constexpr std::size_t smallest_mapping = std::size_t{128} << 10;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// Buffers start at different offsets in their mappings. A processor mistakes a load for an earlier store whose address
// has the same low bits, and on huge pages that would be so of every element that a kernel reads and writes.
constexpr std::size_t staggers = 7, stagger_bytes = 4096 + 576;

std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

[[noreturn]] void refuse_host_memory(std::size_t bytes) {
  throw OutOfMemory("cannot allocate " + std::to_string(bytes) + " bytes of host memory");
}

class Mappings {
 public:
  struct Mapping {
    void* address = nullptr;
    std::size_t bytes = 0;
    std::size_t start = 0;  ///< Where its buffer begins.
  };

  /// Never destroyed, as a global array may outlive any static.
  static Mappings& all() {
    static auto* const mappings = new Mappings;
    return *mappings;
  }

  /// Has no address if the system refuses.
  Mapping take(std::size_t wanted) {
    const std::size_t bytes =
        rounded_up(wanted + staggers * stagger_bytes, wanted < huge_page ? smallest_mapping / 2 : huge_page);
    const std::lock_guard lock(mutex_);
    const auto fits = [&](const Mapping& idle) { return idle.bytes >= bytes && idle.bytes - bytes <= bytes / 8; };
    if (const auto found = std::find_if(idle_.rbegin(), idle_.rend(), fits); found != idle_.rend()) {
      const Mapping mapping = *found;
      idle_.erase(std::next(found).base());
      idle_bytes_ -= mapping.bytes;
      return mapping;
    }
    void* address = map(bytes);
    if (address == nullptr) {
      shrink_to(0);
      address = map(bytes);
    }
    return {address, bytes, mapped_++ % staggers * stagger_bytes};
  }

  void give_back(Mapping mapping) noexcept {
    const std::lock_guard lock(mutex_);
    idle_.push_back(mapping);
    idle_bytes_ += mapping.bytes;
    shrink_to(most_idle_bytes_);
  }

 private:
  static constexpr std::size_t most_idle_blocks = 32;

  Mappings() {
    idle_.reserve(most_idle_blocks + 1);
    // A child must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { all().mutex_.unlock(); };
    ::pthread_atfork([] { all().mutex_.lock(); }, unlock, unlock);
  }

  static void* map(std::size_t bytes) {
    void* address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) return nullptr;
    if (bytes >= huge_page) ::madvise(address, bytes, MADV_HUGEPAGE);
    return address;
  }

  void shrink_to(std::size_t bytes) noexcept {
    while (idle_bytes_ > bytes || idle_.size() > most_idle_blocks) {
      ::munmap(idle_.front().address, idle_.front().bytes);
      idle_bytes_ -= idle_.front().bytes;
      idle_.erase(idle_.begin());
    }
  }

  std::mutex mutex_;
  std::vector<Mapping> idle_;  ///< Oldest first.
  std::size_t idle_bytes_ = 0, mapped_ = 0;
  std::size_t most_idle_bytes_ = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) / 8);
};

class MappedBuffer final : public Buffer {
 public:
  MappedBuffer(Mappings::Mapping mapping, std::size_t bytes)
      : Buffer(static_cast<char*>(mapping.address) + mapping.start, bytes), mapping_(mapping) {}
  ~MappedBuffer() override { Mappings::all().give_back(mapping_); }

 private:
  Mappings::Mapping mapping_;
};

class SmallBuffer final : public Buffer {
 public:
  explicit SmallBuffer(std::size_t bytes) : Buffer(::operator new(rounded_up(bytes, 16), alignment), bytes) {}
  ~SmallBuffer() override { ::operator delete(address(), alignment); }

 private:
  static constexpr std::align_val_t alignment{64};
};

}  // namespace

BufferPtr allocate_host(std::size_t bytes) {
  if (bytes > most_buffer_bytes) refuse_host_memory(bytes);
  try {
    if (bytes < smallest_mapping) return std::make_shared<SmallBuffer>(bytes);
  } catch (const std::bad_alloc&) {
    refuse_host_memory(bytes);
  }
  const Mappings::Mapping mapping = Mappings::all().take(bytes);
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
