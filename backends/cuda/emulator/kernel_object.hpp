// A compiled source, loaded into this process: the emulator's module.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "cpu/plugin.hpp"
#include "cuda/emulator/machine.hpp"
#include "cuda/emulator/shared_memory.hpp"

namespace accel::cuda::emulator {

struct KernelFunction {
  std::string name;
  const Entry* entry = nullptr;
  std::size_t most_dynamic_shared = most_static_shared;
};

/// A shared object, or an object file from the CPU plugin, with its length in front, as the driver is given no size for
/// an image.
std::string to_image(std::string_view object);

/// Throws Violation.
class KernelObject {
 public:
  explicit KernelObject(const void* image);
  KernelFunction& function(const std::string& name);

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  std::unique_ptr<cpu::Code> code_;  ///< Null for a shared object.
  std::unique_ptr<void, int (*)(void*)> handle_;
  std::map<std::string, KernelFunction> functions_;
};

}  // namespace accel::cuda::emulator
