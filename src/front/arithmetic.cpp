// The scalar operations that have an `Op`, extended to every type that the language has them for.
#include "front/complex.hpp"

namespace accel::detail::untyped {
namespace {

/// `Op::divide` or `Op::modulo`.
Term checked_division(Op op, const Term& x, const Term& y) {
  Term result = binary(op, x, y);
  if (y->op == Op::literal && y->value != 0) return result;
  const ir::Site site{ir::ErrorKind::arithmetic, "integer division of {} by zero"};
  return checked(test(Op::not_equal, y, zero(y->type)), {result}, site, {to_index(x)})[0];
}

/// Neighbouring floats of one sign have neighbouring representations.
Term next_16_bit_float(const Term& from, const Term& towards) {
  const Term x = widened(from);
  const Term y = widened(towards);
  const Term bits = bit_cast(Type::u16, from);
  const Term stepped = either(same(below(x, y), is_positive(x)), bits + 1, bits - 1);
  const Term least = (bit_cast(Type::u16, towards) & number(Type::u16, 0x8000)) + 1;
  const Term next = bit_cast(from->type, either(is_zero(x), least, stepped));
  return either(is_nan(x), from, either(is_nan(y) | same(x, y), towards, next));
}

/// A power of two beyond this takes any float to zero or infinity.
Term narrowed_exponent(const Term& exponent) {
  constexpr Int enough = 1 << 16;
  return cast(Type::i32, binary(Op::min, binary(Op::max, exponent, integer(-enough)), integer(enough)));
}

}  // namespace

Term operate(Op op, Terms operands) {
  if (op == Op::real) return real_part(operands[0]);
  if (op == Op::imag) return imaginary_part(operands[0]);
  if (op == Op::make_complex) return make_complex(operands[0], operands[1]);
  const Type type = operands[0]->type;
  if (is_complex(type) || is_complex(operands.back()->type)) return operate_on_complex(op, operands);

  if (type == Type::f16 || type == Type::bf16) {
    if (op == Op::nextafter) return next_16_bit_float(operands[0], operands[1]);
    for (Term& operand : operands) operand = widened(operand);
    return cast(type, operate(op, std::move(operands)));
  }
  if ((op == Op::divide || op == Op::modulo) && is_integer(type)) return checked_division(op, operands[0], operands[1]);
  if (op == Op::ldexp) operands[1] = narrowed_exponent(operands[1]);
  const bool counts_bits = op >= Op::popcount && op <= Op::count_trailing_zeros;
  return make_term(op, counts_bits ? Type::i32 : type, std::move(operands));
}

Term cast(Type type, const Term& value) {
  if (value->type == type) return value;
  if (!is_complex(type)) return make_term(Op::cast, type, {value});
  const Type part = part_type(type);
  return make_complex(cast(part, real_part(value)),
                      is_complex(value->type) ? cast(part, imaginary_part(value)) : zero(part));
}

Term bit_cast(Type type, const Term& value) {
  return value->type == type ? value : make_term(Op::bit_cast, type, {value});
}

Term to_index(const Term& value) { return cast(Type::i64, value); }

}  // namespace accel::detail::untyped
