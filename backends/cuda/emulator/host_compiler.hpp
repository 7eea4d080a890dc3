// The compilers that turn CUDA C into code for the host. Nearly all of the emulator's time goes here.
#pragma once

#include <memory>
#include <string>

#include "cuda/compiler.hpp"
#include "cuda/context.hpp"

namespace accel::cuda::emulator {

/// With `ACCEL_EMULATOR_NVRTC=1`, each kernel must pass NVRTC too.
class HostCompiler : public Compiler {
 public:
  explicit HostCompiler(const Properties& properties);
  [[nodiscard]] Image image(const std::string& source, bool fast_math) const override;

 private:
  std::unique_ptr<Compiler> nvrtc_;
};

/// Runs g++ or clang++. `name` may be empty. Throws BackendError.
std::unique_ptr<Compiler> make_external_compiler(const Properties& properties, const std::string& name);

}  // namespace accel::cuda::emulator
