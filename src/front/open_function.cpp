// Keeps the open functions of a thread as a list through its stack.
#include "front/open_function.hpp"

#include <unordered_set>

namespace accel::detail::untyped {
namespace {

thread_local const OpenFunction* innermost_function = nullptr;

}  // namespace

OpenFunction::OpenFunction() : outer_(innermost_function) { innermost_function = this; }
OpenFunction::~OpenFunction() { innermost_function = outer_; }

bool OpenFunction::any_reaches(const Term& term) {
  if (innermost_function == nullptr) return false;
  std::unordered_set<const TermNode*> reached;
  for (std::vector<const TermNode*> pending{term.get()}; !pending.empty();) {
    const TermNode* node = pending.back();
    pending.pop_back();
    for (const Term& operand : node->operands) {
      if (reached.insert(operand.get()).second) pending.push_back(operand.get());
    }
  }
  for (const OpenFunction* open = innermost_function; open != nullptr; open = open->outer_) {
    if (reached.contains(open->binder_.get())) return true;
  }
  return false;
}

}  // namespace accel::detail::untyped
