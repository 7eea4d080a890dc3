// Cuts very long scalar code into functions, as LLVM's time grows with the square of one function's length.
#pragma once

#include "codegen/scalar.hpp"
#include "ir/builder.hpp"

namespace accel::cpu {

/// The most nodes that stay in one function.
inline constexpr std::size_t piece_length = 2000;

/// As `codegen::emit`. `builder` adds to the graph of `kernel`.
codegen::Code emit_in_pieces(const ir::Kernel& kernel, ir::Builder& builder, const ir::Ids& roots,
                             codegen::Names names);

}  // namespace accel::cpu
