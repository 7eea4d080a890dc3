// The shared command line, on CLI11. Only this file includes it, as it is slow to compile.
#include "common/command_line.hpp"

#include <CLI/CLI.hpp>

#include <iostream>
#include <sstream>

namespace examples {
namespace {

/// Unlike CLI::Range, this refuses NaN.
template <class T>
CLI::Validator within(T low, T high) {
  std::ostringstream range;
  range << low << " to " << high;
  const auto check = [=, range = range.str()](const std::string& text) {
    T value{};
    return CLI::detail::lexical_cast(text, value) && value >= low && value <= high ? ""
                                                                                   : "takes " + range + ", not " + text;
  };
  return {check, range.str()};
}

}  // namespace

CommandLine::CommandLine(const std::string& name, const std::string& description, std::string default_output)
    : app_(std::make_unique<CLI::App>(description, name)), output_(std::move(default_output)) {
  app_->option_defaults()->always_capture_default();
  option("--backend", backend_, {"cuda", "cpu", "interpreter", "cuda-emulator"},
         "Where to run; the best one by default");
  flag("--check", check_, "Compare every result with the interpreter's");
  flag("--benchmark", benchmark_, "Time the computation");
  option("-o,--output", output_, {}, "The file to write");
}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::option(const std::string& name, int& value, int low, int high, const std::string& help) {
  app_->add_option(name, value, help)->check(within(low, high));
}

void CommandLine::option(const std::string& name, double& value, double low, double high, const std::string& help) {
  app_->add_option(name, value, help)->check(within(low, high));
}

void CommandLine::option(const std::string& name, std::string& value, const std::vector<std::string>& choices,
                         const std::string& help) {
  CLI::Option* added = app_->add_option(name, value, help);
  if (!choices.empty()) added->check(CLI::IsMember(choices));
}

void CommandLine::when_checking(const std::string& name, int& value, int smaller) {
  CLI::Option* option = app_->get_option(name);
  option->description(option->get_description() + "; with --check the default is " + std::to_string(smaller));
  shrinkers_.emplace_back([option, &value, smaller] {
    if (option->count() == 0) value = smaller;
  });
}

bool CommandLine::given(const std::string& name) const { return app_->count(name) > 0; }

int CommandLine::run(int argc, char** argv, const std::function<void(const Settings&)>& example) {
  const auto fail = [&](const std::exception& error, int status) {
    std::cerr << app_->get_name() << ": " << error.what() << '\n';
    return status;
  };
  try {
    app_->parse(argc, argv);
    if (check_) {
      for (const auto& shrink : shrinkers_) shrink();
    }
    const auto backend = backend_.empty() ? accel::Backend::preferred() : accel::Backend::named(backend_);
    example({backend.with({.check = check_}), output_, benchmark_});
    if (check_ && backend.name() != "interpreter") std::cout << "The check against the interpreter passed.\n";
    return 0;
  } catch (const CLI::Success& help) {
    return app_->exit(help);
  } catch (const CLI::ParseError& error) {
    return fail(error, 2);
  } catch (const std::bad_alloc&) {
    return fail(std::runtime_error("there is not enough memory"), 1);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}

}  // namespace examples
