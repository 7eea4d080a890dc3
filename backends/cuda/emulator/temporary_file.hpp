// A private file that is removed at the end of the scope.
#pragma once

#include <accel/error.hpp>

#include <fcntl.h>

#include <cstdlib>
#include <string>

#include "runtime/environment.hpp"
#include "runtime/file.hpp"

namespace accel::cuda::emulator {

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view contents = "")
      : path_(runtime::temporary_directory() + "/accel-emulator-XXXXXX") {
    const runtime::File file(::mkostemp(path_.data(), O_CLOEXEC));
    if (file.descriptor() >= 0 && file.write_all(contents)) return;
    if (file.descriptor() >= 0) ::unlink(path_.c_str());
    throw BackendError("cuda-emulator: cannot write to " + runtime::temporary_directory() + "; set TMPDIR");
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string read() const {
    return runtime::File(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)).read_all();
  }

 private:
  std::string path_;
};

}  // namespace accel::cuda::emulator
