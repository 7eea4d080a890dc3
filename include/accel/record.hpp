// Makes the user's own structs into elements.
#pragma once

#include <accel/exp.hpp>

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

#define ACCEL_DETAIL_FIELD(r, Owner, k, name) ::accel::Exp<decltype(Owner::name)> name;
#define ACCEL_DETAIL_POINTER(r, Owner, k, name) BOOST_PP_COMMA_IF(k) & Owner::name
#define ACCEL_DETAIL_EACH(macro, Owner, ...) BOOST_PP_SEQ_FOR_EACH_I(macro, Owner, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))

/// At global scope, makes a struct an element with these fields, of which there may be 64.
#define ACCEL_RECORD(Struct, ...)                                                                     \
  template <>                                                                                         \
  struct accel::detail::bases::Record<::Struct> {                                                     \
    struct Fields {                                                                                   \
      ACCEL_DETAIL_EACH(ACCEL_DETAIL_FIELD, ::Struct, __VA_ARGS__)                                    \
    };                                                                                                \
    static constexpr auto members =                                                                   \
        ::boost::hana::make_basic_tuple(ACCEL_DETAIL_EACH(ACCEL_DETAIL_POINTER, ::Struct, __VA_ARGS__)); \
    static constexpr auto fields =                                                                    \
        ::boost::hana::make_basic_tuple(ACCEL_DETAIL_EACH(ACCEL_DETAIL_POINTER, Fields, __VA_ARGS__)); \
  }
