// What an Array points to: its shape, its leaves, and the run that makes them.
#pragma once

#include <accel/detail/runtime.hpp>

#include "runtime/completion.hpp"
#include "runtime/storage.hpp"

namespace accel::detail {

class ArrayData {
 public:
  struct Leaf {
    Type type = Type::none;
    runtime::StoragePtr storage;  ///< May be longer than the array. Null if the run failed before making it.
  };
  /// Gives extents that are on the device, once the run has ended well. Throws the errors of their checks.
  using LateExtents = std::function<std::vector<Int>()>;

  /// `completion` is null for data that is there already. With `late`, `extents` only gives the rank.
  ArrayData(std::vector<Int> extents, std::vector<Leaf> leaves, runtime::CompletionPtr completion = nullptr,
            LateExtents late = nullptr);

  [[nodiscard]] std::size_t rank() const { return extents_.size(); }
  [[nodiscard]] const std::vector<Leaf>& leaves() const { return leaves_; }
  [[nodiscard]] const runtime::CompletionPtr& completion() const { return completion_; }

  /// Waits only if they are on the device. Throws the run's error if that has left them unknown.
  std::span<const Int> extents();
  /// As `extents`, but zeros in place of an error, which whatever uses the array inherits anyway.
  std::span<const Int> extents_or_zeros();
  void wait();
  /// Throws the error if it is known by now.
  void throw_if_failed();

 private:
  void find_extents();

  std::vector<Int> extents_;
  std::vector<Leaf> leaves_;
  runtime::CompletionPtr completion_;
  std::mutex mutex_;
  LateExtents late_;
  std::exception_ptr late_error_;
  std::atomic<bool> has_extents_;
};

}  // namespace accel::detail
