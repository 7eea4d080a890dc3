// Arrays over memory that the caller owns.
#pragma once

#include <accel/array.hpp>

namespace accel {
namespace detail {

template <std::size_t N>
Shape<N> host_shape(const Shape<N>& shape) {
  return shape;
}

template <HostInteger Extent>
Shape<1> host_shape(Extent extent) {
  return Shape<1>(extent);
}

template <HostInteger... Extent>
Shape<sizeof...(Extent)> host_shape(const std::tuple<Extent...>& extents) {
  return std::make_from_tuple<Shape<sizeof...(Extent)>>(extents);
}

template <HostInteger Extent, std::size_t N>
Shape<N> host_shape(const std::array<Extent, N>& extents) {
  return std::make_from_tuple<Shape<N>>(extents);
}

template <class S>
concept HostShape = requires(const S& shape) { detail::host_shape(shape); };

template <HostShape S>
inline constexpr std::size_t host_rank =
    std::tuple_size_v<std::remove_cvref_t<decltype(detail::host_shape(std::declval<const S&>()).extents())>>;

/// One for each axis: in braces, or in any form that a shape may take.
template <std::size_t N>
struct Strides {
  template <HostInteger... Stride>
    requires(sizeof...(Stride) == N)
  Strides(Stride... strides) : values{static_cast<Int>(strides)...} {}

  template <HostShape S>
    requires(!HostInteger<S>)
  Strides(const S& strides) : values(detail::host_shape(strides).extents()) {}

  std::array<Int, N> values;
};

/// What `out` returns.
template <class T, std::size_t N>
struct Destination {
  T* pointer;
  Shape<N> shape;
  Location where;
};

template <class T, std::size_t N>
Array<T, N> borrow_as(const Backend& backend, const T* pointer, const Shape<N>& shape, std::span<const Int> strides,
                      Location where) {
  static_assert(Primitive<T>, "accel: borrow takes booleans or numbers; borrow each field, with strides, and zip them");
  return Access::make<Array<T, N>>(borrow_region(backend, {type_of<T>, pointer, shape.extents(), strides, where}));
}

}  // namespace detail

/// An array over row-major memory on that backend. It must stay alive and unchanged during a run that uses it.
template <class T, detail::HostShape S>
auto borrow(const Backend& backend, const T* pointer, const S& shape,
            detail::Location where = detail::Location::here()) {
  return detail::borrow_as(backend, pointer, detail::host_shape(shape), {}, where);
}

/// The same with a stride for each axis. Strides count elements, and may be zero or negative.
template <class T, detail::HostShape S>
auto borrow(const Backend& backend, const T* pointer, const S& shape,
            const std::type_identity_t<detail::Strides<detail::host_rank<S>>>& strides,
            detail::Location where = detail::Location::here()) {
  return detail::borrow_as(backend, pointer, detail::host_shape(shape), strides.values, where);
}

/// Row-major memory for `enqueue_into` to write, on the backend of the compiled function.
template <class T, detail::HostShape S>
detail::Destination<T, detail::host_rank<S>> out(T* pointer, const S& shape,
                                                 detail::Location where = detail::Location::here()) {
  static_assert(!std::is_const_v<T>, "accel: out needs a pointer that may be written through");
  static_assert(detail::Primitive<std::remove_const_t<T>>, "accel: out takes booleans or numbers");
  return {pointer, detail::host_shape(shape), where};
}

}  // namespace accel
