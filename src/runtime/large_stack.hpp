// Compilers recurse on the depth of what they compile, and the caller's thread may have very little stack.
#pragma once

#include <functional>

namespace accel::runtime {

/// Runs `work` on a thread with a large stack, waits for it, and throws what it throws.
void on_large_stack(const std::function<void()>& work);

}  // namespace accel::runtime
