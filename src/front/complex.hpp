// Complex arithmetic, in terms of real arithmetic.
#pragma once

#include "front/terms.hpp"

namespace accel::detail::untyped {

/// At least one operand is complex; another may be of its real type.
Term operate_on_complex(Op op, const Terms& operands);

}  // namespace accel::detail::untyped
