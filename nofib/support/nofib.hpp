// What every test of the language includes. `run` and `compile` with no backend use the one that --backend names.
#pragma once

#include <accel/accel.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/expect.hpp"
#include "support/reference.hpp"

namespace nofib {

using namespace accel;
using namespace accel::placeholders;

/// The backend under test.
inline Backend backend() { return Backend::preferred(); }

}  // namespace nofib
