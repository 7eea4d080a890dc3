// Runs the host's C++ compiler on a kernel. It asks for little, as each kernel pays for it.
#include <accel/error.hpp>

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <vector>

#include "cuda/emulator/host_compiler.hpp"
#include "cuda/emulator/kernel_object.hpp"
#include "cuda/emulator/temporary_file.hpp"

namespace accel::cuda::emulator {
namespace {

/// The path of an executable, or "".
std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return ::access(name.c_str(), X_OK) == 0 ? name : "";
  const std::string folders = runtime::environment("PATH");
  for (std::size_t start = 0, end = 0; start < folders.size(); start = end + 1) {
    end = std::min(folders.find(':', start), folders.size());
    std::string path = folders.substr(start, end - start) + '/' + name;
    if (path.starts_with('/') && ::access(path.c_str(), X_OK) == 0) return path;
  }
  return "";
}

std::string find_compiler(const std::string& chosen) {
  const std::vector<std::string> usual{ACCEL_BUILD_COMPILER, "g++", "clang++", "c++"};
  for (const std::string& name : chosen.empty() ? usual : std::vector{chosen}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  throw BackendError("cuda-emulator: found no " + (chosen.empty() ? "C++ compiler" : chosen) +
                     "; install g++ or clang++, or name one in ACCEL_EMULATOR_CXX");
}

/// Whether it succeeded. What it prints goes to `log`.
bool run_program(std::vector<std::string> arguments, const TemporaryFile& log) {
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t k = 0; k < arguments.size(); ++k) pointers[k] = arguments[k].data();
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.path().c_str(), O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = ::posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;
  // In a process that ignores SIGCHLD the status is lost, and only the output can tell.
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

class ExternalCompiler final : public HostCompiler {
 public:
  ExternalCompiler(const Properties& properties, const std::string& name) : HostCompiler(properties) {
    // The maths functions are the process's own, so there is nothing to link against.
    command_ = {find_compiler(name),
                "-std=c++20",
                "-O0",
                "-w",
                "-pipe",
                "-shared",
                "-fPIC",
                "-nostdlib",
                "-nostdinc",
                "-s",
                "-fvisibility=hidden",
                "-fno-exceptions",
                "-fno-rtti",
                "-fno-asynchronous-unwind-tables",
                "-fno-stack-protector",
                "-ffp-contract=off"};
    if (!find_program("ld.gold").empty()) command_.emplace_back("-fuse-ld=gold");
  }

  [[nodiscard]] std::string description() const override { return command_[0]; }

 private:
  // The file's date stands in for the version, which would take another process to ask for.
  [[nodiscard]] std::string options_text(bool /*fast_math*/) const override {
    struct stat status{};
    ::stat(command_[0].c_str(), &status);
    std::string text = std::to_string(status.st_mtime) + ' ' + std::to_string(status.st_size);
    for (const std::string& word : command_) text += ' ' + word;
    return text;
  }

  [[nodiscard]] std::string compile(const std::string& unit, bool /*fast_math*/) const override {
    const TemporaryFile input(unit);
    const TemporaryFile output;
    const TemporaryFile log;
    std::vector<std::string> command = command_;
    command.insert(command.end(), {"-x", "c++", input.path(), "-o", output.path()});
    const std::string object = run_program(std::move(command), log) ? output.read() : "";
    if (object.empty()) report_failure(unit, log.read());
    return to_image(object);
  }

  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<Compiler> make_external_compiler(const Properties& properties, const std::string& name) {
  return std::make_unique<ExternalCompiler>(properties, name);
}

}  // namespace accel::cuda::emulator
