// Cuts very long scalar code into functions, as LLVM's time grows with the square of one function's length.
#pragma once

#include "codegen/scalar.hpp"

namespace accel::cpu {

/// The most nodes that stay in one function.
inline constexpr std::size_t piece_length = 2000;

/// As `codegen::emit`.
codegen::Code emit_in_pieces(const ir::Kernel& kernel, const ir::Ids& roots, codegen::Names names);

}  // namespace accel::cpu
