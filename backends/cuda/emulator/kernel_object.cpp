// The system's loader takes only files, so a shared object passes through a temporary one.
#include "cuda/emulator/kernel_object.hpp"

#include <dlfcn.h>
#include <elf.h>

#include <cstring>

#include "cuda/emulator/scheduler.hpp"
#include "cuda/emulator/temporary_file.hpp"
#include "cuda/emulator/violation.hpp"

namespace accel::cuda::emulator {

std::string to_image(std::string_view object) {
  const std::size_t bytes = object.size();
  return std::string(reinterpret_cast<const char*>(&bytes), sizeof bytes).append(object);
}

KernelObject::KernelObject(const void* image) : handle_(nullptr, ::dlclose) {
  std::size_t bytes = 0;
  std::memcpy(&bytes, image, sizeof bytes);
  const std::string_view object(static_cast<const char*>(image) + sizeof bytes, bytes);
  if (object.at(offsetof(Elf64_Ehdr, e_type)) == ET_REL) {
    code_ = cpu::loaded_plugin().load(object, "accel_machine");
  } else {
    handle_.reset(::dlopen(TemporaryFile(object).path().c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!handle_) throw Violation(Status::invalid_image, ::dlerror());
  }
  *static_cast<const Machine**>(symbol("accel_machine")) = &machine();
}

void* KernelObject::symbol(const char* name) const {
  return code_ ? code_->symbol(name) : ::dlsym(handle_.get(), name);
}

KernelFunction& KernelObject::function(const std::string& name) {
  const auto* entry = static_cast<const Entry*>(symbol(name.c_str()));
  if (entry == nullptr) throw Violation(Status::not_found, "the source has no such kernel");
  return functions_.try_emplace(name, KernelFunction{name, entry}).first->second;
}

}  // namespace accel::cuda::emulator
