// The end of a run, and its error, which may be one that it inherits from the runs that made its inputs. Thread-safe.
#pragma once

#include <deque>
#include <exception>
#include <mutex>
#include <vector>

#include "runtime/heap.hpp"

namespace accel::runtime {

class Completion;
using CompletionPtr = std::shared_ptr<Completion>;

class Completion {
 public:
  /// Throws the error that a record stands for.
  using Raise = std::function<void(const FaultRecord&)>;

  /// Of a run that has been marked. `raise` is null if it cannot fault.
  Completion(std::unique_ptr<Run> run, Raise raise, std::vector<CompletionPtr> upstream);
  /// Of a run that has already failed.
  explicit Completion(std::exception_ptr error) : error_(std::move(error)), may_fail_(true), settled_(true) {}

  bool ready() { return advance(false); }
  /// Throws the error.
  void wait();

  /// False once it is certain that no element of the run's results is a dummy.
  [[nodiscard]] bool may_fail() const { return settled_ ? error_ != nullptr : may_fail_; }
  [[nodiscard]] bool has_failed() const { return settled_ && error_; }

 private:
  bool advance(bool block);
  /// Drops the upstream runs that have ended, and gives one that has not.
  CompletionPtr unsettled_upstream();
  void settle();

  std::mutex mutex_;
  std::unique_ptr<Run> run_;
  Raise raise_;
  std::vector<CompletionPtr> upstream_;
  std::exception_ptr error_;  ///< Constant once settled.
  bool may_fail_;
  std::atomic<bool> settled_{false};
};

/// The end of all that the heap has queued by now, which fails if `earlier` does. Either may be null.
CompletionPtr mark_queue(Heap& heap, const CompletionPtr& earlier);

/// Settles runs that nobody waits for, oldest first, so that a long chain of them holds on to nothing.
class InFlight {
 public:
  InFlight() = default;
  InFlight(const InFlight&) = delete;
  InFlight& operator=(const InFlight&) = delete;
  ~InFlight();

  void add(CompletionPtr completion);

 private:
  std::mutex mutex_;
  std::deque<CompletionPtr> queue_;
};

}  // namespace accel::runtime
