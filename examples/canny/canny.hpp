// Canny's edge detector.
#pragma once

#include "common/image.hpp"

namespace examples::canny {

/// White edges on black. A gradient above the second number is an edge, and so is one above the first that is joined to
/// such an edge. They are on the scale of a Sobel filter over greys from 0 to 255.
accel::Compiled<Image(Image, int, int)> make_detector(const accel::Backend& backend);

}  // namespace examples::canny
