// The Fourier transform of one line: by FFTW where it is installed, else by the interpreter's plain one.
#pragma once

#include <accel/detail/op.hpp>
#include <accel/detail/primitive.hpp>

#include <functional>

#include "cpu/libraries.hpp"

namespace accel::cpu {

/// Between two blocks that are aligned to 64 bytes. It may overwrite the first, and several threads may call it at
/// once.
using LineTransform = std::function<void(void* from, void* to)>;

/// `length` is that of the real side, where there is one.
LineTransform line_transform(detail::Type complex_type, detail::FftKind kind, Int length, Libraries libraries);

}  // namespace accel::cpu
