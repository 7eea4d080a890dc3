// The contents of one leaf of an array, with a copy wherever it has been needed. Thread-safe.
#pragma once

#include <mutex>
#include <vector>

#include "runtime/heap.hpp"

namespace accel::runtime {

class Storage;
using StoragePtr = std::shared_ptr<Storage>;

class Storage : public std::enable_shared_from_this<Storage> {
 public:
  /// Over host memory that no heap counts. Null only on behalf of `in_heap`.
  explicit Storage(BufferPtr host) : host_(std::move(host)), bytes_(host_ ? host_->bytes() : 0) {}
  /// Over a buffer from `heap`, which queued work may still be writing.
  static StoragePtr in_heap(std::shared_ptr<Heap> heap, BufferPtr buffer);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// The copy that kernels of `heap` can read, uploaded if there is none. It stays there while the pointer is held.
  BufferPtr on(const std::shared_ptr<Heap>& heap, std::size_t limit);
  /// A host copy that is valid while the storage lives.
  void* on_host();
  /// Copies a part to the host and keeps no copy.
  void read(std::size_t offset, std::size_t bytes, void* destination);

  std::uint64_t last_use(const Heap& heap);
  /// Gives up the copy in `heap`, unless a run is using it. Returns the bytes freed.
  std::size_t leave(const Heap& heap);

 private:
  struct Copy {
    std::shared_ptr<Heap> heap;
    BufferPtr buffer;
    Heap::Tenancy tenancy;
    std::uint64_t last_use = 0;
  };

  // These need the lock.
  std::vector<Copy>::iterator copy_in(const Heap& heap);
  void add_copy(std::shared_ptr<Heap> heap, BufferPtr buffer);
  const BufferPtr& host_copy();

  std::mutex mutex_;
  BufferPtr host_;  ///< Null only while there is a copy in some heap.
  std::vector<Copy> copies_;
  std::size_t bytes_;
};

}  // namespace accel::runtime
