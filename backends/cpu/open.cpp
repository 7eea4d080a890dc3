// Opens the CPU backend.
#include "cpu/open.hpp"

#include <accel/error.hpp>

namespace accel::cpu {

std::shared_ptr<runtime::Device> open(int /*threads*/) {
  throw BackendError(
      "cpu: accel was built without the CPU backend; install libclang-cpp19-dev, libclang-19-dev, llvm-19-dev and "
      "libtbb-dev, and build it again");
}

}  // namespace accel::cpu
