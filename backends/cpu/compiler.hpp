// From a kernel's text to code that can be called, by way of the caches in memory and on disk.
#pragma once

#include <memory>
#include <string>

#include "cpu/plugin.hpp"
#include "runtime/buffer.hpp"

namespace accel::cpu {

/// Counts a real compilation in `counters`. Throws BackendError with the compiler's log. Thread-safe.
std::shared_ptr<const Code> code_for(const std::string& source, runtime::Counters& counters);

}  // namespace accel::cpu
