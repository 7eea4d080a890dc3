// The untyped handle through which the front end holds a node of a program.
#pragma once

#include <memory>

namespace accel::detail {

struct TermNode;

/// An immutable node and, through it, all that it depends on.
using Term = std::shared_ptr<const TermNode>;

}  // namespace accel::detail
