// Overrides for a tuning run.
#pragma once

#include "runtime/environment.hpp"

#define TUNE(name, value) static_cast<int>(::accel::runtime::environment_number("TUNE_" #name, value))
