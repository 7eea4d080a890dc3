// The loader takes only files, so each image passes through a temporary one.
#include "cuda/emulator/kernel_object.hpp"

#include <dlfcn.h>

#include <cstring>

#include "cuda/emulator/scheduler.hpp"
#include "cuda/emulator/temporary_file.hpp"
#include "cuda/emulator/violation.hpp"

namespace accel::cuda::emulator {

std::string to_image(std::string_view shared_object) {
  const std::size_t bytes = shared_object.size();
  return std::string(reinterpret_cast<const char*>(&bytes), sizeof bytes).append(shared_object);
}

KernelObject::KernelObject(const void* image) : handle_(nullptr, ::dlclose) {
  std::size_t bytes = 0;
  std::memcpy(&bytes, image, sizeof bytes);
  const TemporaryFile file({static_cast<const char*>(image) + sizeof bytes, bytes});
  handle_.reset(::dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL));
  void* link = handle_ ? ::dlsym(handle_.get(), "accel_machine") : nullptr;
  if (link == nullptr) throw Violation(Status::invalid_image, ::dlerror());
  *static_cast<const Machine**>(link) = &machine();
}

KernelFunction& KernelObject::function(const std::string& name) {
  const auto* entry = static_cast<const Entry*>(::dlsym(handle_.get(), name.c_str()));
  if (entry == nullptr) throw Violation(Status::not_found, "the source has no such kernel");
  return functions_.try_emplace(name, KernelFunction{name, entry}).first->second;
}

}  // namespace accel::cuda::emulator
