// Stacks that run in turn on one thread. A fibre is never unwound: it is simply not resumed.
#pragma once

#include <cstddef>

#ifdef ACCEL_HAS_BOOST_CONTEXT
// Boost's own fibre class unwinds by throwing, which cannot pass through a kernel's frames.
#include <boost/context/detail/fcontext.hpp>
#else
#include <ucontext.h>
#endif

namespace accel::cuda::emulator {

/// A place where execution has stopped and can go on. A new one takes its value from the first switch away from it.
class Fibre {
 public:
#ifdef ACCEL_HAS_BOOST_CONTEXT
  /// `body` must not return.
  template <void (*body)()>
  void start(std::byte* stack, std::size_t bytes) {
    state_ = boost::context::detail::make_fcontext(stack + bytes, bytes, [](boost::context::detail::transfer_t from) {
      arrive(from);
      body();
    });
  }

  void switch_to(Fibre& next) { arrive(boost::context::detail::jump_fcontext(next.state_, this)); }

 private:
  static void arrive(boost::context::detail::transfer_t from) { static_cast<Fibre*>(from.data)->state_ = from.fctx; }

  boost::context::detail::fcontext_t state_ = nullptr;
#else
  /// `body` must not return.
  template <void (*body)()>
  void start(std::byte* stack, std::size_t bytes) {
    ::getcontext(&state_);
    state_.uc_stack.ss_sp = stack;
    state_.uc_stack.ss_size = bytes;
    ::makecontext(&state_, body, 0);
  }

  void switch_to(Fibre& next) { ::swapcontext(&state_, &next.state_); }

 private:
  ucontext_t state_{};
#endif
};

}  // namespace accel::cuda::emulator
