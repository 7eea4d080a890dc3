// The plugin's table, and the options that kernels are compiled with.
#include "cpu/plugin/parts.hpp"

namespace accel::cpu::plugin {
namespace {

std::vector<std::string> compiler_options() {
  std::vector<std::string> options{
      "-std=c++20", "-O2", "-fPIC", "-Wno-everything", "-fno-math-errno", "-ffp-contract=fast", "-fno-strict-aliasing",
      // Kernels wait for memory rather than for branches, and unrolling them would double the time to compile.
      "-fno-unroll-loops", "-fno-slp-vectorize",
      // Nothing unwinds through a kernel, so none registers itself with the C++ runtime.
      "-fno-exceptions", "-fno-rtti", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fno-stack-protector",
      // A frame that holds tiles must not step over the stack's guard page.
      "-fstack-clash-protection", "-fbracket-depth=4096"};
#ifdef __x86_64__
  options.emplace_back("-march=native");
  if (has_vector_maths()) options.emplace_back("-fveclib=libmvec");
#else
  options.emplace_back("-mcpu=native");
#endif
  return options;
}

std::string target() {
  std::string text = describe_host();
  for (const std::string& option : compiler_options()) text += " " + option;
  return text;
}

std::string compile(const std::string& source) {
  start_llvm();
  return run_clang(source, compiler_options());
}

std::string compile_plainly(const std::string& source) {
  start_llvm();
  std::vector<std::string> options = compiler_options();
  options.insert(options.end(), {"-O0", "-ffp-contract=off", "-fvisibility=hidden"});
  return run_clang(source, options);
}

}  // namespace

extern "C" __attribute__((visibility("default")))
const Plugin accel_cpu_plugin{target, compile, compile_plainly, load_object, count_cores, make_arena};

}  // namespace accel::cpu::plugin
