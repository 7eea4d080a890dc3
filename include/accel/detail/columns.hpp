// Moves host elements to and from storage that has one column of memory for each leaf.
#pragma once

#include <accel/detail/element.hpp>

#include <cstring>

namespace accel::detail {

/// Writes `value` at `row`, and steps `column` past its leaves. Leaves that are not in use hold zero.
template <class T>
void store_element(const T& value, void* const*& column, std::size_t row);

template <class T>
void store_or_clear(const T* value, void* const*& column, std::size_t row) {
  if (value != nullptr) return detail::store_element(*value, column, row);
  for (const Type type : leaf_types<T>)
    std::memset(static_cast<char*>(*column++) + row * size_of(type), 0, size_of(type));
}

template <class T>
void store_element(const T& value, void* const*& column, std::size_t row) {
  if constexpr (Primitive<T>) {
    std::memcpy(static_cast<T*>(*column++) + row, &value, sizeof(T));
  } else if constexpr (Product<T>) {
    for_each_below<arity<T>>([&](auto k) { detail::store_element(detail::host_part<k()>(value), column, row); });
  } else if constexpr (form_of<T> == Form::optional) {
    detail::store_element(value.has_value(), column, row);
    detail::store_or_clear(value.has_value() ? &*value : nullptr, column, row);
  } else {
    detail::store_element(static_cast<std::uint8_t>(value.index()), column, row);
    for_each_below<std::variant_size_v<T>>(
        [&](auto k) { detail::store_or_clear(std::get_if<k()>(&value), column, row); });
  }
}

/// Reads the element at `row`, and steps `column` past its leaves.
template <class T>
T load_element(const void* const*& column, std::size_t row) {
  static_assert(std::is_default_constructible_v<T>,
                "accel: to be read on the host, an element needs a default constructor");
  T value{};
  if constexpr (Primitive<T>) {
    std::memcpy(static_cast<void*>(&value), static_cast<const T*>(*column++) + row, sizeof(T));
  } else if constexpr (Product<T>) {
    for_each_below<arity<T>>(
        [&](auto k) { detail::host_part<k()>(value) = load_element<PartOf<k(), T>>(column, row); });
  } else if constexpr (form_of<T> == Form::optional) {
    const bool present = load_element<bool>(column, row);
    auto held = load_element<typename T::value_type>(column, row);
    if (present) value.emplace(std::move(held));
  } else {
    const std::size_t tag = load_element<std::uint8_t>(column, row);
    for_each_below<std::variant_size_v<T>>([&](auto k) {
      auto held = load_element<std::variant_alternative_t<k(), T>>(column, row);
      if (tag == k()) value.template emplace<k()>(std::move(held));
    });
  }
  return value;
}

/// Room for any one leaf, from its first byte: a complex<double> fills both words.
struct Cell {
  std::array<Bits, 2> words{};
};

/// One element, as a cell for each leaf.
template <class T>
class Cells {
 public:
  Cells() = default;

  explicit Cells(const T& value) {
    const auto all = columns<void*>(cells);
    void* const* column = all.data();
    detail::store_element(value, column, 0);
  }

  [[nodiscard]] T value() const {
    const auto all = columns<const void*>(cells);
    const void* const* column = all.data();
    return load_element<T>(column, 0);
  }

  std::array<Cell, leaf_count<T>> cells{};

 private:
  template <class Pointer, class Storage>
  static auto columns(Storage& storage) {
    std::array<Pointer, leaf_count<T>> all{};
    for (std::size_t k = 0; k != all.size(); ++k) all[k] = &storage[k];
    return all;
  }
};

}  // namespace accel::detail
