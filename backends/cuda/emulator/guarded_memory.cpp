// Each block is a mapping of its own.
#include "cuda/emulator/guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "cuda/emulator/violation.hpp"
#include "cuda/memory.hpp"

namespace accel::cuda::emulator {
namespace {

// A multiple of every page size in use.
constexpr std::size_t guard_bytes = std::size_t{64} << 10;

std::size_t round_up_to(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

std::size_t open_bytes(std::size_t bytes) { return round_up_to(bytes, static_cast<std::size_t>(::getpagesize())); }

}  // namespace

GuardedMemory::GuardedMemory(std::size_t bytes) : mapped_bytes_(open_bytes(bytes) + 2 * guard_bytes), bytes_(bytes) {
  void* mapping = ::mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  mapping_ = static_cast<std::byte*>(mapping);
  if (mapping == MAP_FAILED || ::mprotect(mapping_ + guard_bytes, open_bytes(bytes), PROT_READ | PROT_WRITE) != 0) {
    if (mapping != MAP_FAILED) ::munmap(mapping, mapped_bytes_);
    throw Violation(Status::out_of_memory, "the host has no memory left for the emulator");
  }
  data_ = mapping_ + mapped_bytes_ - guard_bytes - round_up_to(bytes, 64);
}

GuardedMemory::~GuardedMemory() { ::munmap(mapping_, mapped_bytes_); }

void GuardedMemory::poison() const { std::memset(mapping_ + guard_bytes, poison_byte, open_bytes(bytes_)); }

void GuardedMemory::check_gaps() const {
  const bool below = !is_poison(mapping_ + guard_bytes, data_);
  if (!below && is_poison(data_ + bytes_, mapping_ + mapped_bytes_ - guard_bytes)) return;
  poison();
  throw Violation(Status::illegal_address, std::string("overrun: a write ") +
                                               (below ? "before the start" : "past the end") + " of a block of " +
                                               std::to_string(bytes_) + " bytes");
}

bool is_poison(const std::byte* begin, const std::byte* end) {
  return begin == end || (*begin == std::byte{poison_byte} && std::memcmp(begin, begin + 1, end - begin - 1) == 0);
}

}  // namespace accel::cuda::emulator
