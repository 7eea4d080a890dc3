// The functions of complex numbers. The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
#include "front/complex.hpp"

#include <limits>
#include <numbers>

namespace accel::detail::untyped {
namespace {

struct Parts {
  Term re, im;
};

Parts times_i(const Parts& z) { return {-z.im, z.re}; }
Parts over_i(const Parts& z) { return {z.im, -z.re}; }
Term magnitude(const Parts& z) { return binary(Op::hypot, z.re, z.im); }

Parts complex_product(const Parts& a, const Parts& b) { return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }

/// Smith's method, which squares nothing and so overflows only if the quotient does.
Parts complex_quotient(const Parts& a, const Parts& b) {
  const Term swapped = below(unary(Op::abs, b.re), unary(Op::abs, b.im));
  const Term large = either(swapped, b.im, b.re);
  const Term small = either(swapped, b.re, b.im);
  const Term ratio = either(is_zero(small), small, small / large);
  const Term scale = large + small * ratio;
  const Term u = either(swapped, a.im, a.re);
  const Term v = either(swapped, a.re, a.im);
  return {(u + v * ratio) / scale, either(swapped, u * ratio - v, v - u * ratio) / scale};
}

Parts complex_sqrt(const Parts& z) {
  const Term height = unary(Op::abs, z.im);
  const Term infinite = same(height, number(height->type, std::numeric_limits<double>::infinity()));
  const Term large = either(infinite, height, unary(Op::sqrt, unary(Op::abs, z.re) * 0.5 + magnitude(z) * 0.5));
  const Term small = either(infinite | is_zero(large), large, height / (large * 2));
  const Term left = is_negative(z.re);
  return {either(left, small, large), binary(Op::copysign, either(left, large, small), z.im)};
}

Parts complex_exp(const Parts& z) {
  const Term scale = unary(Op::exp, z.re);
  // A real number stays real where the scale is infinite.
  return {scale * unary(Op::cos, z.im), either(is_zero(z.im), z.im, scale * unary(Op::sin, z.im))};
}

Parts complex_log(const Parts& z) { return {unary(Op::log, magnitude(z)), binary(Op::atan2, z.im, z.re)}; }

Parts complex_pow(const Parts& z, const Parts& w) {
  const Parts power = complex_exp(complex_product(w, complex_log(z)));
  const Term gives_one = is_zero(w.re) & is_zero(w.im);
  const Term gives_zero = is_zero(z.re) & is_zero(z.im) & is_positive(w.re);
  const Term exact = gives_one | gives_zero;
  return {either(exact, cast(z.re->type, gives_one), power.re), either(exact, zero(z.re->type), power.im)};
}

Parts complex_sinh(const Parts& z) {
  return {unary(Op::sinh, z.re) * unary(Op::cos, z.im), unary(Op::cosh, z.re) * unary(Op::sin, z.im)};
}

Parts complex_cosh(const Parts& z) {
  return {unary(Op::cosh, z.re) * unary(Op::cos, z.im), unary(Op::sinh, z.re) * unary(Op::sin, z.im)};
}

/// With numerator and denominator divided by cosh squared, so that neither overflows.
Parts complex_tanh(const Parts& z) {
  const Term h = unary(Op::tanh, z.re);
  const Term t = unary(Op::tan, z.im);
  const Term c = unary(Op::cosh, z.re);
  const Term scale = h * t * (h * t) + 1;
  return {h * (t * t + 1) / scale, t / (c * c) / scale};
}

Parts complex_asin(const Parts& z) {
  const Parts a = complex_sqrt({1 - z.re, -z.im});
  const Parts b = complex_sqrt({z.re + 1, z.im});
  return {binary(Op::atan2, z.re, a.re * b.re - a.im * b.im), unary(Op::asinh, a.re * b.im - a.im * b.re)};
}

Parts complex_acos(const Parts& z) {
  const Parts a = complex_sqrt({1 - z.re, -z.im});
  const Parts b = complex_sqrt({z.re + 1, z.im});
  return {binary(Op::atan2, a.re, b.re) * 2, unary(Op::asinh, b.re * a.im - b.im * a.re)};
}

Parts complex_acosh(const Parts& z) {
  const Parts a = complex_sqrt({z.re - 1, z.im});
  const Parts b = complex_sqrt({z.re + 1, z.im});
  return {unary(Op::asinh, a.re * b.re + a.im * b.im), binary(Op::atan2, a.im, b.re) * 2};
}

Parts complex_atanh(const Parts& z) {
  const Term x = unary(Op::abs, z.re);
  const Term gap = 1 - x;
  const Term square = z.im * z.im;
  return {binary(Op::copysign, unary(Op::log1p, x * 4 / (gap * gap + square)) * 0.25, z.re),
          binary(Op::atan2, z.im * 2, gap * (x + 1) - square) * 0.5};
}

Parts of_one_complex(Op op, const Parts& z) {
  switch (op) {
    case Op::negate: return {-z.re, -z.im};
    case Op::sqrt: return complex_sqrt(z);
    case Op::exp: return complex_exp(z);
    case Op::log: return complex_log(z);
    case Op::sinh: return complex_sinh(z);
    case Op::cosh: return complex_cosh(z);
    case Op::tanh: return complex_tanh(z);
    case Op::sin: return over_i(complex_sinh(times_i(z)));
    case Op::cos: return complex_cosh(times_i(z));
    case Op::tan: return over_i(complex_tanh(times_i(z)));
    case Op::asin: return complex_asin(z);
    case Op::acos: return complex_acos(z);
    case Op::atan: return over_i(complex_atanh(times_i(z)));
    case Op::asinh: return over_i(complex_asin(times_i(z)));
    case Op::acosh: return complex_acosh(z);
    case Op::atanh: return complex_atanh(z);
    default: {
      const Parts natural = complex_log(z);
      return {natural.re * std::numbers::log10e, natural.im * std::numbers::log10e};
    }
  }
}

/// A real operand has no imaginary part rather than a zero one, which would turn an infinity into NaN.
Parts of_two_complex(Op op, const Term& x, const Term& y) {
  const Parts a{real_part(x), imaginary_part(x)};
  const Parts b{real_part(y), imaginary_part(y)};
  const bool real_x = !is_complex(x->type);
  const bool real_y = !is_complex(y->type);
  switch (op) {
    case Op::add: return {a.re + b.re, real_x ? b.im : (real_y ? a.im : a.im + b.im)};
    case Op::subtract: return {a.re - b.re, real_x ? -b.im : (real_y ? a.im : a.im - b.im)};
    case Op::multiply:
      if (real_x) return {x * b.re, x * b.im};
      return real_y ? Parts{a.re * y, a.im * y} : complex_product(a, b);
    case Op::divide: return real_y ? Parts{a.re / y, a.im / y} : complex_quotient(a, b);
    default: return complex_pow(a, b);
  }
}

}  // namespace

Term operate_on_complex(Op op, const Terms& operands) {
  if (operands.size() == 2) {
    const Parts result = of_two_complex(op, operands[0], operands[1]);
    return make_complex(result.re, result.im);
  }
  const Parts z{real_part(operands[0]), imaginary_part(operands[0])};
  if (op == Op::abs) return magnitude(z);
  const Parts result = of_one_complex(op, z);
  return make_complex(result.re, result.im);
}

}  // namespace accel::detail::untyped
