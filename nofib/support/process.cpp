// Scoped environment variables and temporary folders.
#include "support/process.hpp"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace nofib {
namespace {

void assign_variable(const std::string& name, const char* value) {
  if (value != nullptr) {
    setenv(name.c_str(), value, 1);
  } else {
    unsetenv(name.c_str());
  }
}

}  // namespace

ScopedVariable::ScopedVariable(std::string name, const char* value) : name_(std::move(name)) {
  if (const char* before = std::getenv(name_.c_str())) before_ = before;
  assign_variable(name_, value);
}

ScopedVariable::~ScopedVariable() { assign_variable(name_, before_ ? before_->c_str() : nullptr); }

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "accel-nofib-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace nofib
