// Compares lists of numbers and reports the outcome to Catch2.
#include "support/expect.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "support/catch.hpp"

namespace nofib {
namespace {

bool numbers_agree(long double actual, long double wanted, double tolerance) {
  if (actual == wanted) return tolerance > 0 || std::signbit(actual) == std::signbit(wanted);
  if (std::isnan(wanted)) return std::isnan(actual);
  return std::isfinite(wanted) && std::abs(actual - wanted) <= tolerance * std::max(1.0L, std::abs(wanted));
}

}  // namespace

std::string Numbers::describe(std::size_t element) const {
  std::ostringstream text;
  text.precision(20);
  const std::size_t first = element == 0 ? 0 : ends_[element - 1];
  for (std::size_t k = first; k < ends_[element]; ++k) text << (k == first ? "" : " ") << numbers_[k];
  return text.str();
}

std::string Numbers::difference(const Numbers& wanted, double tolerance) const {
  const std::size_t count = ends_.size();
  if (count != wanted.ends_.size()) {
    return std::to_string(count) + " elements in place of " + std::to_string(wanted.ends_.size());
  }
  std::size_t k = 0;
  for (std::size_t element = 0; element < count; ++element) {
    const std::size_t first = k;
    const std::size_t end = ends_[element];
    while (end == wanted.ends_[element] && k < end && numbers_agree(numbers_[k], wanted.numbers_[k], tolerance)) ++k;
    if (k != end) {
      return "element " + std::to_string(element) + " of " + std::to_string(count) + " differs in field " +
             std::to_string(k - first) + ":\n  is     " + describe(element) + "\n  wanted " + wanted.describe(element);
    }
  }
  return "";
}

void report(const std::string& complaint, const Where& where) {
  INFO(where.file_name() << ':' << where.line() << ": " << complaint);
  CHECK(complaint.empty());
}

}  // namespace nofib
