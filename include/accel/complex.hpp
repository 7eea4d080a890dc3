// The functions of <complex> that <cmath> lacks: on expressions, on arrays and on placeholders.
#pragma once

#include <accel/detail/operations.hpp>

namespace accel {

/// The real part.
ACCEL_DETAIL_UNARY(real, Arithmetic<Op::real, Domain::inexact, RealOf>)
/// The imaginary part.
ACCEL_DETAIL_UNARY(imag, Arithmetic<Op::imag, Domain::inexact, RealOf>)
/// The conjugate.
ACCEL_DETAIL_UNARY(conj, Arithmetic<untyped::Derived::conj, Domain::inexact>)
/// The square of the magnitude.
ACCEL_DETAIL_UNARY(norm, Arithmetic<untyped::Derived::norm, Domain::inexact, RealOf>)
/// The angle, from -pi to pi.
ACCEL_DETAIL_UNARY(arg, Arithmetic<untyped::Derived::arg, Domain::inexact, RealOf>)
/// The complex number with magnitude `a` and angle `b`.
ACCEL_DETAIL_BINARY_OVER_STD(polar, Arithmetic<untyped::Derived::polar, Domain::precise, ComplexOf>)
/// The complex number with real part `a` and imaginary part `b`.
ACCEL_DETAIL_BINARY(make_complex, Arithmetic<Op::make_complex, Domain::precise, ComplexOf>)

}  // namespace accel
