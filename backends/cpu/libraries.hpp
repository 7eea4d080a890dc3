// Optional numerical libraries, which are looked for on first use and stay loaded.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <initializer_list>
#include <string>

namespace accel::cpu {

enum class Libraries : std::uint8_t { where_installed, none };

/// Sets `function` from the first of the libraries that has it, and says whether one has.
template <class Function>
bool find_function(Function*& function, std::initializer_list<std::string> libraries, const std::string& symbol) {
  for (const std::string& library : libraries) {
    void* const handle = ::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    function = handle != nullptr ? reinterpret_cast<Function*>(::dlsym(handle, symbol.c_str())) : nullptr;
    if (function != nullptr) return true;
  }
  return false;
}

}  // namespace accel::cpu
