// Prefers the CPU backend's Clang, which needs no process, assembler or linker for each kernel.
#include "cuda/emulator/host_compiler.hpp"

#include <accel/error.hpp>

#include "cpu/plugin.hpp"
#include "cuda/emulator/emulator.hpp"
#include "cuda/emulator/kernel_object.hpp"
#include "cuda/nvrtc.hpp"
#include "runtime/environment.hpp"

namespace accel::cuda::emulator {
namespace {

constexpr const char* twin_intrinsics_text =
#include "embedded/emulator_intrinsics.inc"
    ;

class PluginCompiler final : public HostCompiler {
 public:
  PluginCompiler(const Properties& properties, const cpu::Plugin& plugin) : HostCompiler(properties), plugin_(plugin) {}

  [[nodiscard]] std::string description() const override { return "Clang in process"; }

 private:
  [[nodiscard]] std::string options_text(bool /*fast_math*/) const override { return plugin_.target(); }

  [[nodiscard]] std::string compile(const std::string& unit, bool /*fast_math*/) const override {
    try {
      return to_image(plugin_.compile_plainly(unit));
    } catch (const std::runtime_error& error) {
      report_failure(unit, error.what());
    }
  }

  const cpu::Plugin& plugin_;
};

const cpu::Plugin* plugin_if_installed() {
  try {
    return &cpu::loaded_plugin();
  } catch (const BackendError&) {
    return nullptr;
  }
}

}  // namespace

HostCompiler::HostCompiler(const Properties& properties) : Compiler({"inline", twin_intrinsics_text, ""}) {
  if (!runtime::environment_flag("ACCEL_EMULATOR_NVRTC")) return;
  nvrtc_ = make_nvrtc(properties.driver_version, properties.multiprocessor.compute_capability, Purpose::checking);
}

Compiler::Image HostCompiler::image(const std::string& source, bool fast_math) const {
  if (nvrtc_) static_cast<void>(nvrtc_->image(source, fast_math));
  return Compiler::image(source, fast_math);
}

std::unique_ptr<Compiler> make_host_compiler(const Properties& properties) {
  const std::string chosen = runtime::environment("ACCEL_EMULATOR_CXX");
  if (const cpu::Plugin* plugin = chosen.empty() ? plugin_if_installed() : nullptr) {
    return std::make_unique<PluginCompiler>(properties, *plugin);
  }
  return make_external_compiler(properties, chosen);
}

}  // namespace accel::cuda::emulator
