// Tensors exchanged with other libraries through DLPack 1.x, with no copy. Only code that looks inside one needs
// dlpack.h.
#pragma once

#include <accel/array.hpp>

#if __has_include(<dlpack/dlpack.h>)
#include <dlpack/dlpack.h>
#elif __has_include(<dlpack.h>)
#include <dlpack.h>
#endif

namespace accel {

/// An array over the tensor's memory. It takes the tensor over even if it throws, as it does for another type or rank.
template <class T, std::size_t N>
Array<T, N> from_dlpack(DLManagedTensorVersioned* tensor) {
  static_assert(detail::Primitive<T>,
                "accel: a tensor holds booleans or numbers; take one for each field and zip them");
  return detail::Access::make<Array<T, N>>(detail::import_tensor(tensor, detail::type_of<T>, N));
}

/// Waits, and gives a read-only tensor that keeps the array's memory alive until its deleter is called.
template <class T, std::size_t N>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(const Array<T, N>& a) {
  static_assert(detail::Primitive<T>, "accel: a tensor holds booleans or numbers; unzip and export each field");
  return detail::export_tensor(detail::Access::contents(a));
}

}  // namespace accel
