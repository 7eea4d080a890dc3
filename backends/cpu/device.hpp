// The CPU as a runtime::Device.
#pragma once

#include <memory>

#include "cpu/team.hpp"
#include "runtime/device.hpp"

namespace accel::cpu {

std::shared_ptr<runtime::Device> make_device(const Team& team);

}  // namespace accel::cpu
