// Finds and loads NVIDIA's libraries at run time. They stay loaded, as they start threads and register exit handlers.
#pragma once

#include <string>
#include <vector>

namespace accel::cuda {

class SharedLibrary {
 public:
  /// The first of `names` that the loader finds, or that lies in a CUDA toolkit's usual places.
  explicit SharedLibrary(const std::vector<std::string>& names);

  [[nodiscard]] bool found() const { return handle_ != nullptr; }
  /// Why none was loaded.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  /// The file that holds `symbol`.
  [[nodiscard]] std::string path(const char* symbol) const;

  /// Throws BackendError if the library lacks it.
  template <class Function>
  void bind(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  [[nodiscard]] void* address_of(const char* symbol) const;

  void* handle_ = nullptr;
  std::string name_, failure_;
};

/// The names that a toolkit library has in CUDA 13 and 12, with the one that suits the driver first.
std::vector<std::string> suiting_driver(int driver_version, std::string in_13, std::string in_12);

}  // namespace accel::cuda
