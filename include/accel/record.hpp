// Makes the user's own structs into elements.
#pragma once

#include <accel/exp.hpp>

// Boost.Preprocessor turns its variadic macros off under nvcc. Here each step leaves the next unexpanded, and each
// rescan takes one more.
#define ACCEL_DETAIL_RESCAN(...) ACCEL_DETAIL_RESCAN16(ACCEL_DETAIL_RESCAN16(ACCEL_DETAIL_RESCAN16(__VA_ARGS__)))
#define ACCEL_DETAIL_RESCAN16(...) \
  ACCEL_DETAIL_RESCAN4(ACCEL_DETAIL_RESCAN4(ACCEL_DETAIL_RESCAN4(ACCEL_DETAIL_RESCAN4(__VA_ARGS__))))
#define ACCEL_DETAIL_RESCAN4(...) \
  ACCEL_DETAIL_RESCAN1(ACCEL_DETAIL_RESCAN1(ACCEL_DETAIL_RESCAN1(ACCEL_DETAIL_RESCAN1(__VA_ARGS__))))
#define ACCEL_DETAIL_RESCAN1(...) __VA_ARGS__
#define ACCEL_DETAIL_PARENTHESES ()
#define ACCEL_DETAIL_NEXT_STEP() ACCEL_DETAIL_STEP
#define ACCEL_DETAIL_STEP(macro, Owner, name, ...) \
  macro(Owner, name) __VA_OPT__(ACCEL_DETAIL_NEXT_STEP ACCEL_DETAIL_PARENTHESES(macro, Owner, __VA_ARGS__))
#define ACCEL_DETAIL_EACH(macro, Owner, ...) ACCEL_DETAIL_RESCAN(ACCEL_DETAIL_STEP(macro, Owner, __VA_ARGS__, ))

#define ACCEL_DETAIL_FIELD(Owner, name) ::accel::Exp<decltype(Owner::name)> name;
#define ACCEL_DETAIL_POINTER(Owner, name) , &Owner::name

namespace accel::detail {

/// The first argument is there for the comma that precedes each pointer.
template <class... Pointer>
constexpr auto member_pointers(int /*first*/, Pointer... pointers) {
  return boost::hana::make_basic_tuple(pointers...);
}

}  // namespace accel::detail

/// At global scope, makes a struct an element with these fields, of which there may be 64.
#define ACCEL_RECORD(Struct, ...)                                                                           \
  template <>                                                                                               \
  struct accel::detail::bases::Record<::Struct> {                                                           \
    struct Fields {                                                                                         \
      ACCEL_DETAIL_EACH(ACCEL_DETAIL_FIELD, ::Struct, __VA_ARGS__)                                          \
    };                                                                                                      \
    static constexpr auto members =                                                                         \
        ::accel::detail::member_pointers(0 ACCEL_DETAIL_EACH(ACCEL_DETAIL_POINTER, ::Struct, __VA_ARGS__)); \
    static constexpr auto fields =                                                                          \
        ::accel::detail::member_pointers(0 ACCEL_DETAIL_EACH(ACCEL_DETAIL_POINTER, Fields, __VA_ARGS__));   \
  }
