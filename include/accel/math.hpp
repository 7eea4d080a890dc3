// The functions of <cmath>, on expressions, on arrays element by element, and on placeholders.
#pragma once

#include <accel/detail/operations.hpp>

namespace accel {
namespace detail {

/// The tuple of two operations' results.
template <class First, class Second>
struct Both {
  template <class X>
  auto operator()(const X& x) const {
    return Exp(std::tuple{First{}(x), Second{}(x)});
  }
};

}  // namespace detail

// Powers and logarithms.

/// The square root.
ACCEL_DETAIL_UNARY(sqrt, Arithmetic<Op::sqrt, Domain::inexact>)
/// 1 over the square root.
ACCEL_DETAIL_UNARY(rsqrt, Arithmetic<Op::rsqrt, Domain::floating>)
/// The cube root.
ACCEL_DETAIL_UNARY(cbrt, Arithmetic<Op::cbrt, Domain::floating>)
/// e to this power.
ACCEL_DETAIL_UNARY(exp, Arithmetic<Op::exp, Domain::inexact>)
/// 2 to this power.
ACCEL_DETAIL_UNARY(exp2, Arithmetic<Op::exp2, Domain::floating>)
/// `exp(x) - 1`, accurate near 0.
ACCEL_DETAIL_UNARY(expm1, Arithmetic<Op::expm1, Domain::floating>)
/// The natural logarithm.
ACCEL_DETAIL_UNARY(log, Arithmetic<Op::log, Domain::inexact>)
/// The logarithm to base 2.
ACCEL_DETAIL_UNARY(log2, Arithmetic<Op::log2, Domain::floating>)
/// The logarithm to base 10.
ACCEL_DETAIL_UNARY(log10, Arithmetic<Op::log10, Domain::inexact>)
/// `log(1 + x)`, accurate near 0.
ACCEL_DETAIL_UNARY(log1p, Arithmetic<Op::log1p, Domain::floating>)
/// `a` to the power `b`.
ACCEL_DETAIL_BINARY(pow, Arithmetic<Op::pow, Domain::inexact>)
/// The length of (a, b), with no needless overflow.
ACCEL_DETAIL_BINARY(hypot, Arithmetic<Op::hypot, Domain::floating>)
/// The length of (a, b, c), with no needless overflow.
ACCEL_DETAIL_TERNARY(hypot, Arithmetic<untyped::Derived::hypot3, Domain::floating>)

// Trigonometric, hyperbolic and special functions.

/// The sine.
ACCEL_DETAIL_UNARY(sin, Arithmetic<Op::sin, Domain::inexact>)
/// The cosine.
ACCEL_DETAIL_UNARY(cos, Arithmetic<Op::cos, Domain::inexact>)
/// The tangent.
ACCEL_DETAIL_UNARY(tan, Arithmetic<Op::tan, Domain::inexact>)
/// The inverse sine.
ACCEL_DETAIL_UNARY(asin, Arithmetic<Op::asin, Domain::inexact>)
/// The inverse cosine.
ACCEL_DETAIL_UNARY(acos, Arithmetic<Op::acos, Domain::inexact>)
/// The inverse tangent.
ACCEL_DETAIL_UNARY(atan, Arithmetic<Op::atan, Domain::inexact>)
/// The hyperbolic sine.
ACCEL_DETAIL_UNARY(sinh, Arithmetic<Op::sinh, Domain::inexact>)
/// The hyperbolic cosine.
ACCEL_DETAIL_UNARY(cosh, Arithmetic<Op::cosh, Domain::inexact>)
/// The hyperbolic tangent.
ACCEL_DETAIL_UNARY(tanh, Arithmetic<Op::tanh, Domain::inexact>)
/// The inverse hyperbolic sine.
ACCEL_DETAIL_UNARY(asinh, Arithmetic<Op::asinh, Domain::inexact>)
/// The inverse hyperbolic cosine.
ACCEL_DETAIL_UNARY(acosh, Arithmetic<Op::acosh, Domain::inexact>)
/// The inverse hyperbolic tangent.
ACCEL_DETAIL_UNARY(atanh, Arithmetic<Op::atanh, Domain::inexact>)
/// The angle of the point (b, a).
ACCEL_DETAIL_BINARY(atan2, Arithmetic<Op::atan2, Domain::floating>)
/// The error function.
ACCEL_DETAIL_UNARY(erf, Arithmetic<Op::erf, Domain::floating>)
/// `1 - erf(x)`, accurate for large x.
ACCEL_DETAIL_UNARY(erfc, Arithmetic<Op::erfc, Domain::floating>)
/// The gamma function.
ACCEL_DETAIL_UNARY(tgamma, Arithmetic<Op::tgamma, Domain::floating>)
/// The logarithm of the gamma function's magnitude.
ACCEL_DETAIL_UNARY(lgamma, Arithmetic<Op::lgamma, Domain::floating>)

// Rounding.

/// Rounds down.
ACCEL_DETAIL_UNARY(floor, Arithmetic<Op::floor, Domain::floating>)
/// Rounds up.
ACCEL_DETAIL_UNARY(ceil, Arithmetic<Op::ceil, Domain::floating>)
/// Rounds towards zero.
ACCEL_DETAIL_UNARY(trunc, Arithmetic<Op::trunc, Domain::floating>)
/// Rounds to nearest, halves away from zero.
ACCEL_DETAIL_UNARY(round, Arithmetic<Op::round, Domain::floating>)
/// Rounds to nearest, halves to even.
ACCEL_DETAIL_UNARY(rint, Arithmetic<Op::rint, Domain::floating>)
/// As `rint`.
ACCEL_DETAIL_UNARY(nearbyint, Arithmetic<Op::rint, Domain::floating>)
/// `round`, as a `long`.
ACCEL_DETAIL_UNARY(lround, Composed<Cast<long>, Arithmetic<Op::round, Domain::floating>>)
/// `round`, as a `long long`.
ACCEL_DETAIL_UNARY(llround, Composed<Cast<long long>, Arithmetic<Op::round, Domain::floating>>)
/// `rint`, as a `long`.
ACCEL_DETAIL_UNARY(lrint, Composed<Cast<long>, Arithmetic<Op::rint, Domain::floating>>)
/// `rint`, as a `long long`.
ACCEL_DETAIL_UNARY(llrint, Composed<Cast<long long>, Arithmetic<Op::rint, Domain::floating>>)

// Arithmetic.

/// The magnitude. The most negative integer stays as it is.
ACCEL_DETAIL_UNARY(abs, Arithmetic<Op::abs, Domain::number, RealOf>)
/// The magnitude of a float.
ACCEL_DETAIL_UNARY(fabs, Arithmetic<Op::abs, Domain::floating>)
/// The remainder of a truncating division, with `a`'s sign.
ACCEL_DETAIL_BINARY(fmod, Arithmetic<Op::modulo, Domain::floating>)
/// The remainder of a division that rounds to nearest.
ACCEL_DETAIL_BINARY(remainder, Arithmetic<Op::remainder, Domain::floating>)
/// The lesser, skipping a NaN.
ACCEL_DETAIL_BINARY(fmin, Arithmetic<Op::fmin, Domain::floating>)
/// The greater, skipping a NaN.
ACCEL_DETAIL_BINARY(fmax, Arithmetic<Op::fmax, Domain::floating>)
/// `a - b`, or 0 if that is negative.
ACCEL_DETAIL_BINARY(fdim, Arithmetic<untyped::Derived::fdim, Domain::floating>)
/// `a * b + c`, rounded once.
ACCEL_DETAIL_TERNARY(fma, Arithmetic<Op::fma, Domain::floating>)
/// The point `c` of the way from `a` to `b`, exact at both.
ACCEL_DETAIL_TERNARY(lerp, Arithmetic<untyped::Derived::lerp, Domain::floating>)

// Representation.

/// `a`'s magnitude with `b`'s sign.
ACCEL_DETAIL_BINARY(copysign, Arithmetic<Op::copysign, Domain::floating>)
/// `a`'s neighbour in the direction of `b`.
ACCEL_DETAIL_BINARY(nextafter, Arithmetic<Op::nextafter, Domain::floating>)
/// `a` times 2 to the integer power `b`.
ACCEL_DETAIL_BINARY(ldexp, Counted<Op::ldexp, Domain::floating>)
/// As `ldexp`.
ACCEL_DETAIL_BINARY(scalbn, Counted<Op::ldexp, Domain::floating>)
/// As `ldexp`.
ACCEL_DETAIL_BINARY(scalbln, Counted<Op::ldexp, Domain::floating>)
/// The binary exponent, as a float.
ACCEL_DETAIL_UNARY(logb, Arithmetic<Op::logb, Domain::floating>)
/// The binary exponent, as an `int`: its least value for 0 and NaN, its greatest for infinity.
ACCEL_DETAIL_UNARY(ilogb, Arithmetic<untyped::Derived::ilogb, Domain::floating, PlainInt>)
/// The tuple of a fraction in [0.5, 1) and an `int` exponent.
ACCEL_DETAIL_UNARY(frexp, Both<Arithmetic<untyped::Derived::frexp_fraction, Domain::floating>,
                               Arithmetic<untyped::Derived::frexp_exponent, Domain::floating, PlainInt>>)
/// The tuple of the fractional and the whole part.
ACCEL_DETAIL_UNARY(
    modf, Both<Arithmetic<untyped::Derived::modf_fraction, Domain::floating>, Arithmetic<Op::trunc, Domain::floating>>)

// Classes and quiet comparisons.

/// Whether it is NaN.
ACCEL_DETAIL_UNARY(isnan, Arithmetic<untyped::Derived::isnan, Domain::floating, Bool>)
/// Whether it is infinite.
ACCEL_DETAIL_UNARY(isinf, Arithmetic<untyped::Derived::isinf, Domain::floating, Bool>)
/// Whether it is neither infinite nor NaN.
ACCEL_DETAIL_UNARY(isfinite, Arithmetic<untyped::Derived::isfinite, Domain::floating, Bool>)
/// Whether it is finite, and neither zero nor subnormal.
ACCEL_DETAIL_UNARY(isnormal, Arithmetic<untyped::Derived::isnormal, Domain::floating, Bool>)
/// Whether the sign bit is set.
ACCEL_DETAIL_UNARY(signbit, Arithmetic<untyped::Derived::signbit, Domain::floating, Bool>)
/// `FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`.
ACCEL_DETAIL_UNARY(fpclassify, Arithmetic<untyped::Derived::fpclassify, Domain::floating, PlainInt>)
/// `a < b`.
ACCEL_DETAIL_BINARY(isless, Comparison<Op::less>)
/// `a <= b`.
ACCEL_DETAIL_BINARY(islessequal, Comparison<Op::less_equal>)
/// `a > b`.
ACCEL_DETAIL_BINARY(isgreater, Comparison<Op::less, true>)
/// `a >= b`.
ACCEL_DETAIL_BINARY(isgreaterequal, Comparison<Op::less_equal, true>)
/// `a < b || a > b`.
ACCEL_DETAIL_BINARY(islessgreater, Arithmetic<untyped::Derived::islessgreater, Domain::floating, Bool>)
/// Whether either is NaN.
ACCEL_DETAIL_BINARY(isunordered, Arithmetic<untyped::Derived::isunordered, Domain::floating, Bool>)

}  // namespace accel
