// The stack is only address space until it is used.
#include "runtime/large_stack.hpp"

#include <pthread.h>

#include <accel/error.hpp>
#include <exception>
#include <system_error>

namespace accel::runtime {

void on_large_stack(const std::function<void()>& work) {
  std::exception_ptr error;
  std::function<void()> job = [&] {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  };
  const auto start = [](void* pending) -> void* {
    (*static_cast<std::function<void()>*>(pending))();
    return nullptr;
  };

  // A limit on address space may refuse the first.
  pthread_t thread{};
  int status = 0;
  for (const std::size_t megabytes : {512U, 16U}) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, megabytes << 20U);
    status = pthread_create(&thread, &attributes, start, &job);
    pthread_attr_destroy(&attributes);
    if (status == 0) break;
  }
  if (status != 0)
    throw BackendError("cannot start a thread to compile on: " + std::generic_category().message(status));
  pthread_join(thread, nullptr);
  if (error) std::rethrow_exception(error);
}

}  // namespace accel::runtime
