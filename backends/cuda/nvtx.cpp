// A profiler announces itself in the environment, so other runs load nothing.
#include "cuda/nvtx.hpp"

#include "cuda/shared_library.hpp"
#include "runtime/environment.hpp"

namespace accel::cuda {
namespace {

struct NvtxLibrary {
  NvtxLibrary() {
    if (runtime::environment("NVTX_INJECTION64_PATH").empty()) return;
    const SharedLibrary library({"libnvtx3interop.so.1", "libnvToolsExt.so.1"});
    if (!library.found()) return;
    library.bind(push, "nvtxRangePushA");
    library.bind(pop, "nvtxRangePop");
  }

  int (*push)(const char*) = nullptr;
  int (*pop)() = nullptr;
};

const NvtxLibrary& nvtx() {
  static const NvtxLibrary library;
  return library;
}

}  // namespace

bool NvtxRange::is_shown() { return nvtx().pop != nullptr; }

NvtxRange::NvtxRange(const std::string& name) {
  if (is_shown()) nvtx().push(name.c_str());
}

NvtxRange::~NvtxRange() {
  if (is_shown()) nvtx().pop();
}

}  // namespace accel::cuda
