// A node that loops is a coroutine, so that its meaning reads as a plain loop and yet never deepens the call stack.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "ir/graph.hpp"

namespace accel::interpreter {

/// What a task waits for: a node's value, or each result of a lambda or a tuple.
struct Demand {
  ir::Id id = ir::no_id;
  /// First runs all array work and shape checks that the node reaches, whatever selects guard them.
  bool with_array_work = false;
};

inline Demand with_array_work(ir::Id id) { return {id, true}; }

/// `co_yield id` suspends the task until the node has been evaluated.
class Task {
 public:
  struct promise_type {
    Demand demand;
    std::exception_ptr error;

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(ir::Id id) { return yield_value(Demand{id}); }
    std::suspend_always yield_value(Demand next) {
      demand = next;
      return {};
    }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  /// Runs up to the next demand; null once the task has ended.
  const Demand* resume() {
    handle_.resume();
    if (!handle_.done()) return &handle_.promise().demand;
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
    return nullptr;
  }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace accel::interpreter
