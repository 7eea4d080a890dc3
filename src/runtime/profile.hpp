// What `ACCEL_PROFILE=1` gathers: the time of each kernel, shown on stderr when the process exits.
#pragma once

#include <cstddef>
#include <string>

#include "ir/program.hpp"

namespace accel::runtime {

bool profiles();

/// Such as "fold: sum (main.cpp:12)", after the nearest named operation at or before `origin`.
std::string label_of(const char* skeleton, ir::Id origin, const ir::Sites& sites);

/// `bytes` are those of the arrays that the launch reads and writes. Thread-safe.
void add_to_profile(const std::string& label, double milliseconds, std::size_t bytes);

}  // namespace accel::runtime
