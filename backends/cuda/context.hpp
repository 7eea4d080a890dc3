// One GPU's primary context and our stream in it: makes it current, owns handles, and turns statuses into errors.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "cuda/driver.hpp"
#include "cuda/launch_queue.hpp"
#include "cuda/occupancy.hpp"

namespace accel::cuda {

struct Properties {
  std::string name;
  int driver_version = 0;
  int multiprocessors = 0;
  Multiprocessor multiprocessor;
  std::size_t memory_bytes = 0, l2_bytes = 0;
  std::size_t shared_without_opt_in = 0;
  bool has_pools = false;
};

class Context;

template <class T>
struct Releaser {
  const Context* context = nullptr;
  Status (*release)(T*) = nullptr;
  void operator()(T* handle) const noexcept;
};

/// A driver's handle, which must not outlive its Context. It may be dropped on any thread.
template <class T>
using Owned = std::unique_ptr<T, Releaser<T>>;

class Context {
 public:
  /// Makes the context current on this thread, and afterwards puts back whichever was. All driver calls need one.
  class Scope {
   public:
    explicit Scope(const Context& context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { context_.pop(); }

   private:
    const Context& context_;
  };

  /// The driver has been started. Throws BackendError.
  Context(const Driver& driver, int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] const Driver& driver() const { return driver_; }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] const Properties& properties() const { return properties_; }
  /// All our work goes here, in order. Ask anew for each use, as this sends the launches that are held back.
  [[nodiscard]] DriverStream* stream() const {
    queue_->flush();
    return stream_;
  }
  [[nodiscard]] LaunchQueue& queue() const { return *queue_; }

  /// Throws OutOfMemory or BackendError. `action` follows "cannot".
  void check(Status status, std::string_view action) const {
    if (status != Status::success) fail(status, action);
  }
  /// In a forked child, the locks may be held by threads that no longer exist: ask this before taking one.
  [[nodiscard]] bool is_inherited() const { return fork_depth() != fork_depth_; }
  void refuse_if_inherited() const {
    if (is_inherited()) refuse_forked_child();
  }

  /// Makes driver calls whose failure nobody can act on: the driver may have shut down, or the context be lost.
  template <class Calls>
  void clean_up(const Calls& calls) const noexcept {
    if (is_inherited() || driver_.context_push(handle_) != Status::success) return;
    calls();
    pop();
  }

  // These need a Scope.
  void synchronize() const;
  [[nodiscard]] Owned<DriverEvent> make_event(unsigned flags = event_disable_timing) const;
  /// Host memory that kernels and the copy engines reach directly, at the same address.
  [[nodiscard]] Owned<void> make_pinned(std::size_t bytes) const;
  /// Zeroed device memory, outside the pool.
  [[nodiscard]] Owned<void> make_zeroed(std::size_t bytes) const;

  /// Remembers a kernel, to be named if the context is lost.
  void note_launch(std::string_view name) const;

 private:
  [[noreturn]] void fail(Status status, std::string_view action) const;
  void pop() const noexcept;
  void read_properties();
  [[nodiscard]] std::string recent_launches() const;

  const Driver& driver_;
  unsigned fork_depth_ = fork_depth();
  int device_ = 0;
  Properties properties_;
  DriverContext* handle_ = nullptr;
  DriverStream* stream_ = nullptr;
  std::unique_ptr<LaunchQueue> queue_;

  mutable std::mutex launches_mutex_;
  mutable std::array<std::string, 8> launches_;
  mutable std::size_t launch_count_ = 0;
};

template <class T>
void Releaser<T>::operator()(T* handle) const noexcept {
  context->clean_up([&] { release(handle); });
}

}  // namespace accel::cuda
