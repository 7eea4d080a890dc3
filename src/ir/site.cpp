// Turns a site and its values into the exception that the user sees.
#include "ir/site.hpp"

#include <accel/error.hpp>

namespace accel::ir {

void raise(const Site& site, std::span<const Int> values) {
  std::string text = site.operation != nullptr ? std::string(site.operation) + ": " : "";
  std::size_t from = 0;
  for (std::size_t k = 0, hole = 0; (hole = site.message.find("{}", from)) != std::string::npos; ++k) {
    text += site.message.substr(from, hole - from);
    text += k < values.size() ? std::to_string(values[k]) : "?";
    from = hole + 2;
  }
  text += site.message.substr(from);
  if (site.location.file != nullptr) {
    text += std::string(" (") + site.location.file + ":" + std::to_string(site.location.line) + ")";
  }
  switch (site.kind) {
    case ErrorKind::shape: throw ShapeError(text);
    case ErrorKind::index: throw IndexError(text);
    case ErrorKind::arithmetic: throw ArithmeticError(text);
    default: throw ProgramError(text);
  }
}

}  // namespace accel::ir
