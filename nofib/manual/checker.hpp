// Compares what the manual's code prints with what its comments say.
#pragma once

#include <sstream>
#include <string>

namespace manual {

/// Holds all that is written to std::cout while it lives.
class Checker {
 public:
  Checker();
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker();

  /// Judges the output since the last call.
  void finish_block(const std::string& place, const std::string& code);

  int blocks = 0;
  int failures = 0;
  std::string last_place = "the start";

 private:
  std::ostringstream output_;
  std::streambuf* terminal_;
};

/// Generated from the pages.
void run_pages(Checker& checker);

}  // namespace manual
