// Threads from a TBB arena, which shares the machine with the application's own use of TBB.
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "cpu/plugin/parts.hpp"

namespace accel::cpu::plugin {
namespace {

class Arena final : public Threads {
 public:
  explicit Arena(int count) : arena_(std::min(count, count_cores())) {}

  void parallel(long long count, long long grain, Host::Body body, const void* closure) override {
    using Range = tbb::blocked_range<long long>;
    using Context = tbb::task_group_context;
    // Isolated, so that cancelling the caller's tasks skips none of ours; and all threads round as the caller does.
    Context context(Context::isolated, Context::fp_settings);
    const Range all(0, count, static_cast<std::size_t>(grain));
    const auto run_range = [&](const Range& range) { body(closure, range.begin(), range.end()); };
    const std::unique_lock turn(history_mutex_, std::try_to_lock);
    arena_.execute([&] {
      if (!has_started_.exchange(true)) await_workers();
      if (turn.owns_lock()) {
        tbb::parallel_for(all, run_range, history_, context);
      } else {
        tbb::parallel_for(all, run_range, context);
      }
    });
  }

 private:
  /// A worker that is starting holds a lock of TBB's allocator. If a call ended before that and the process then
  /// forked, the child would wait for the lock as it exits. Workers that are busy elsewhere have started, and are given
  /// up on.
  void await_workers() const {
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::milliseconds(100);
    const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    const int count = static_cast<int>(std::min<std::size_t>(arena_.max_concurrency(), allowed));
    std::atomic<int> arrived{0};
    const auto meet = [&](int /*worker*/) {
      ++arrived;
      while (arrived < count && Clock::now() < deadline) std::this_thread::yield();
    };
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::parallel_for(0, count, meet, tbb::simple_partitioner(), context);
  }

  tbb::task_arena arena_;
  std::atomic<bool> has_started_{false};
  /// Gives each thread the part that it had in the last pass, which may still be in its cache. One caller has it at a
  /// time.
  tbb::affinity_partitioner history_;
  std::mutex history_mutex_;
};

}  // namespace

int count_cores() { return tbb::info::default_concurrency(); }

std::unique_ptr<Threads> make_arena(int count) { return std::make_unique<Arena>(count); }

}  // namespace accel::cpu::plugin
