// The command line that all examples share: --help, --backend, --check, --benchmark and --output.
#pragma once

#include <accel/backend.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace examples {

/// What the shared options chose.
struct Settings {
  accel::Backend backend;
  std::string output;
  bool benchmark = false;
};

/// Each option writes into a variable, whose present value is its default. A name without dashes is positional.
class CommandLine {
 public:
  CommandLine(const std::string& name, const std::string& description, std::string default_output);
  ~CommandLine();

  void flag(const std::string& name, bool& value, const std::string& help);
  void option(const std::string& name, int& value, int low, int high, const std::string& help);
  void option(const std::string& name, double& value, double low, double high, const std::string& help);
  /// With no choices, any text will do.
  void option(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);

  /// Gives an option a smaller default under --check, as the interpreter is slow.
  void when_checking(const std::string& name, int& value, int smaller);

  /// Whether the user gave this option.
  [[nodiscard]] bool given(const std::string& name) const;

  /// Parses, calls `example`, and returns the exit status. A bad option or an exception becomes one line on stderr.
  int run(int argc, char** argv, const std::function<void(const Settings&)>& example);

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::function<void()>> shrinkers_;
  std::string backend_;
  std::string output_;
  bool check_ = false;
  bool benchmark_ = false;
};

}  // namespace examples
