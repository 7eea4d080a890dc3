// Where the libraries are looked for.
#include "cuda/shared_library.hpp"

#include <accel/error.hpp>

#include <dlfcn.h>

#include "runtime/environment.hpp"

namespace accel::cuda {
namespace {

std::vector<std::string> library_prefixes() {
  std::vector<std::string> prefixes{""};
  for (const std::string& root :
       {runtime::environment("CUDA_HOME"), runtime::environment("CUDA_PATH"), runtime::environment("CONDA_PREFIX"),
        std::string("/usr/local/cuda"), std::string("/opt/cuda")}) {
    if (root.empty()) continue;
    prefixes.push_back(root + "/lib64/");
    prefixes.push_back(root + "/lib/");
  }
  return prefixes;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::vector<std::string>& names) {
  const std::vector<std::string> prefixes = library_prefixes();
  for (const std::string& name : names) {
    for (const std::string& prefix : prefixes) {
      name_ = prefix + name;
      handle_ = ::dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      const char* reason = ::dlerror();
      if (prefix.empty() && reason != nullptr) failure_.append(failure_.empty() ? "" : "; ").append(reason);
    }
  }
}

void* SharedLibrary::address_of(const char* symbol) const {
  void* address = ::dlsym(handle_, symbol);
  if (address == nullptr) {
    throw BackendError("cuda: " + name_ + " has no " + symbol + ", so it is too old; install one for CUDA 12 or 13");
  }
  return address;
}

std::string SharedLibrary::path(const char* symbol) const {
  Dl_info info{};
  return ::dladdr(address_of(symbol), &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : name_;
}

std::vector<std::string> suiting_driver(int driver_version, std::string in_13, std::string in_12) {
  if (driver_version < 13000) return {std::move(in_12), std::move(in_13)};
  return {std::move(in_13), std::move(in_12)};
}

}  // namespace accel::cuda
