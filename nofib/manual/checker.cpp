// accel-manual: runs the manual's code on the backend that ACCEL_BACKEND names.
#include "checker.hpp"

#include <accel/backend.hpp>
#include <accel/error.hpp>

#include <cctype>
#include <iostream>

namespace manual {
namespace {

std::string without_spaces(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  return text;
}

}  // namespace

Checker::Checker() : terminal_(std::cout.rdbuf(output_.rdbuf())) {}

Checker::~Checker() { std::cout.rdbuf(terminal_); }

void Checker::finish_block(const std::string& place, const std::string& code) {
  const std::string mark = "// prints ";
  std::string promised;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    if (const auto start = line.find(mark); start != std::string::npos)
      promised += line.substr(start + mark.size()) + '\n';
  }
  if (!promised.empty() && without_spaces(promised) != without_spaces(output_.str())) {
    std::cerr << place << " should print\n" << promised << "but prints\n" << output_.str() << '\n';
    ++failures;
  }
  output_.str("");
  last_place = place;
  ++blocks;
}

}  // namespace manual

int main() {
  std::string backend;
  try {
    backend = accel::Backend::preferred().name();
  } catch (const accel::BackendError& error) {
    std::cerr << "Skipped: " << error.what() << '\n';
    return 77;
  }
  manual::Checker checker;
  try {
    manual::run_pages(checker);
  } catch (const std::exception& error) {
    std::cerr << "The block after " << checker.last_place << " threw: " << error.what() << '\n';
    return 1;
  }
  std::cerr << checker.blocks - checker.failures << " of " << checker.blocks << " blocks pass on " << backend << ".\n";
  return checker.failures == 0 && checker.blocks > 0 ? 0 : 1;
}
