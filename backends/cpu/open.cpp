// Finds the plugin, which lies beside this library both where it is built and where it is installed.
#include "cpu/open.hpp"

#include <accel/error.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "cpu/device.hpp"

namespace accel::cpu {
namespace {

/// The loader noted the folder as an absolute path, so a change of the working directory does not lose it.
std::string folder_of_library() {
  Dl_info info{};
  void* handle = nullptr;
  std::array<char, PATH_MAX + 1> folder{};
  const bool found =
      ::dladdr1(reinterpret_cast<const void*>(&folder_of_library), &info, &handle, RTLD_DL_LINKMAP) != 0 &&
      ::dlinfo(handle, RTLD_DI_ORIGIN, folder.data()) == 0;
  return found ? folder.data() : "";
}

const Plugin& load_plugin() {
  const std::string path = folder_of_library() + "/" ACCEL_CPU_PLUGIN;
  if (::access(path.c_str(), F_OK) != 0) {
    throw BackendError(
        "cpu: there is no " + path +
        "; install libclang-cpp19-dev, libclang-19-dev, llvm-19-dev and libtbb-dev, and build accel again");
  }
  // It stays loaded, as TBB's threads outlive any backend.
  void* const handle = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* const table = handle != nullptr ? ::dlsym(handle, plugin_symbol) : nullptr;
  if (table == nullptr) {
    const char* const reason = ::dlerror();
    throw BackendError("cpu: cannot load the plugin (" + (reason != nullptr ? reason : path) +
                       "); install libclang-cpp19, libllvm19 and libtbb12");
  }
  return *static_cast<const Plugin*>(table);
}

}  // namespace

const Plugin& loaded_plugin() {
  static const Plugin& plugin = load_plugin();
  return plugin;
}

std::shared_ptr<runtime::Device> open(int threads) {
  if (threads < 0) throw BackendError("cpu: cannot run on " + std::to_string(threads) + " threads");
  return make_device(Team(threads));
}

}  // namespace accel::cpu
