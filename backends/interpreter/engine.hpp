// The interpreter as a backend, and as the judge of the others.
#pragma once

#include "runtime/engine.hpp"

namespace accel::interpreter {

std::shared_ptr<detail::Engine> make_engine();

/// Throws CheckError if `results` are not what the program means.
void check_results(const ir::Program& program, const ir::Bindings& bindings,
                   std::span<const detail::ArrayHandle> results, const Options& options);

}  // namespace accel::interpreter
