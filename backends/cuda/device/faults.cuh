// The `faults` that generated scalar code reports to. A kernel makes one Faults for each thread.
#pragma once

#include "basics.cuh"

/// Keeps a thread's first fault in registers and publishes it when the thread ends. `count` is the most values that a
/// fault of the kernel has, or -1 if it has no fault, and then nothing is left of this.
template <int count, bool loops_poll>
class FaultNotes {
 public:
  static constexpr bool possible = count >= 0;

  ACCEL_DEVICE explicit FaultNotes(const FaultSink& sink) : sink_(sink) {}
  FaultNotes(const FaultNotes&) = delete;
  ACCEL_DEVICE ~FaultNotes() { publish(); }

  template <class... Values>
  ACCEL_DEVICE void raise(bool happened, u32 site, Values... values) {
    const i64 given[] = {i64(values)..., 0};
    const bool first = happened && site_ == no_site;
    site_ = first ? site : site_;
    failed_ |= happened;
    ACCEL_UNROLL for (int k = 0; k < int(sizeof...(Values)) && k < count; ++k) {
      values_[k] = first ? given[k] : values_[k];
    }
  }

  ACCEL_DEVICE bool stop() {
    if (count >= 0 && site_ != no_site) return true;
    if (++rounds_ % rounds_between_polls != 0) return false;
    if (!run_has_failed(sink_)) return false;
    --rounds_;  // So that every later loop stops in its first round.
    return true;
  }

  /// Call it before values go to other threads, so that a fault comes before any that its dummy value causes.
  ACCEL_DEVICE void publish() {
    if (count < 0 || is_muted_) return;
    if (site_ < published) {
      publish_fault(sink_, site_, values_);
      site_ = published;
    }
    // So they take no registers until the next code that can fail.
    ACCEL_UNROLL for (i64& value : values_) value = 0;
  }

  /// For a trial run of code that seldom fails: whether `work(faults)` has a fault. Noting only that is much cheaper
  /// than noting its values, so the caller runs the code again if it has.
  template <class Work>
  ACCEL_DEVICE bool would_fail(Work work) const {
    FaultNotes trial(sink_);
    trial.is_muted_ = !loops_poll;
    work(trial);
    return count >= 0 && trial.failed_;
  }

  /// Ends each generated function: another thread might loop for ever on its dummy values while this one waits.
  ACCEL_DEVICE void settle() {
    if (loops_poll) publish();
  }

 private:
  static constexpr u32 no_site = ~0u, published = no_site - 1;
  static constexpr u32 rounds_between_polls = 1024;

  const FaultSink& sink_;
  u32 site_ = no_site;
  bool failed_ = false, is_muted_ = false;
  u32 rounds_ = 0;
  i64 values_[count > 0 ? count : 1] = {};
};
