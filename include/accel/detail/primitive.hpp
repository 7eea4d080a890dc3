// The primitive types that every element is flattened into, and the user's place in their source.
#pragma once

#include <cstddef>
#include <cstdint>

namespace accel {

/// Every index, extent and count that the library hands out.
using Int = std::int64_t;

namespace detail {

enum class Type : std::uint8_t { none, boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, c64, c128 };

/// A primitive that is not complex: its object representation, zero-extended. A boolean is 0 or 1.
using Bits = std::uint64_t;

constexpr bool is_signed(Type t) { return t >= Type::i8 && t <= Type::i64; }
constexpr bool is_unsigned(Type t) { return t >= Type::u8 && t <= Type::u64; }
constexpr bool is_integer(Type t) { return is_signed(t) || is_unsigned(t); }
constexpr bool is_float(Type t) { return t >= Type::f16 && t <= Type::f64; }
constexpr bool is_complex(Type t) { return t == Type::c64 || t == Type::c128; }

constexpr std::size_t size_of(Type t) {
  switch (t) {
    case Type::none: return 0;
    case Type::boolean:
    case Type::i8:
    case Type::u8: return 1;
    case Type::i16:
    case Type::u16:
    case Type::f16:
    case Type::bf16: return 2;
    case Type::i32:
    case Type::u32:
    case Type::f32: return 4;
    case Type::c128: return 16;
    default: return 8;
  }
}

/// Where the user called an operation. `file` is null where that cannot be known.
struct Location {
  const char* file = nullptr;
  int line = 0;

  static constexpr Location here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

}  // namespace detail
}  // namespace accel
