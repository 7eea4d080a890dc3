// Checks memory that the caller lends, and makes arrays over it.
#pragma once

#include <accel/detail/untyped_interop.hpp>

#include "ir/program.hpp"
#include "runtime/array_data.hpp"

namespace accel::runtime {

/// `owner` is dropped once neither an array nor queued work uses the memory. Errors begin with `operation`.
detail::ArrayHandle array_over(const Backend& backend, const detail::Region& region, const char* operation,
                               std::shared_ptr<void> owner = nullptr);

/// Where a run should leave its one result.
struct Destination {
  detail::ArrayHandle array;
  std::vector<std::size_t> aliases;  ///< The inputs that are this very memory.

  [[nodiscard]] const StoragePtr& storage() const { return array->leaves()[0].storage; }
};

/// Throws ProgramError for an input that overlaps the array without being the same memory.
Destination destination_of(detail::ArrayHandle array, const ir::Bindings& bindings, detail::Location where);

/// The pending array over the destination. Unless the run has written `result` there, it is copied.
detail::ArrayHandle deliver(const detail::ArrayHandle& result, const Destination& destination, std::size_t memory_limit,
                            detail::Location where);

/// Orders the work that is queued during its life after and before the caller's streams: that of the backend's handle,
/// and those that the inputs were borrowed with.
class StreamOrder {
 public:
  StreamOrder(Heap& heap, Stream stream);

  void add(const detail::ArrayData& array);
  /// Makes the streams wait for all that has been queued.
  void finish() const;

 private:
  void add_stream(void* stream);

  Heap& heap_;
  Stream own_;
  std::vector<void*> streams_;
};

}  // namespace accel::runtime
