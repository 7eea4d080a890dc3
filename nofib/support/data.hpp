// The sizes, element types, operators and seeded random data that the tests share.
#pragma once

#include <accel/accel.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

namespace nofib {

using accel::Int;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
constexpr T highest = std::numeric_limits<T>::max();
template <class T>
constexpr T infinite = std::numeric_limits<T>::infinity();
template <class T>
constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

/// 0 to 3, each side of every warp, block and tile edge, and an odd size of many tiles.
const std::vector<Int>& edge_sizes();
/// One size of each class, for sweeps that are repeated over many types or forms.
const std::vector<Int>& few_sizes();
/// Empty, single, thin, square, short-rowed and long-rowed matrices.
const std::vector<accel::Shape<2>>& matrix_shapes();
/// Segment lengths: none, all empty, empty at either end, all short, all on tile edges, and one giant among dwarfs.
const std::vector<std::vector<int>>& length_patterns();

/// The map x -> ax + b, modulo 2^32.
struct Affine {
  uint32_t a;
  uint32_t b;
  [[nodiscard]] auto fields() const { return std::tie(a, b); }
};

/// One map and then another, on the host or on `Exp`s. It is associative and does not commute, and as every `a` is odd
/// a lost, repeated or misplaced element changes all that follows.
inline constexpr auto then = [](auto f, auto g) { return decltype(f){f.a * g.a, f.b * g.a + g.b}; };
/// A seed that is not neutral.
inline constexpr Affine affine_seed{0x9e3779b1, 12345};

/// Adds as accel does, wrapping on overflow.
inline constexpr auto wrapping_plus = []<class T>(T a, T b) {
  return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
};

/// SplitMix64, which gives the same numbers with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits();
  /// From `low` to `high`, both included.
  Int between(Int low, Int high) { return low + static_cast<Int>(bits() % static_cast<uint64_t>(high - low + 1)); }
  double real(double low, double high) { return low + (high - low) * static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// Any element. Integers cover their range; floats are small whole numbers, so that their sums are exact.
  template <class T>
  T element() {
    T x{};
    if constexpr (std::is_same_v<T, bool>) {
      x = bits() % 2 == 1;
    } else if constexpr (std::is_integral_v<T>) {
      x = static_cast<T>(bits());
    } else if constexpr (std::is_enum_v<T>) {
      x = static_cast<T>(between(0, 2));
    } else if constexpr (std::is_same_v<T, Affine>) {
      x = {element<uint32_t>() | 1, element<uint32_t>()};
    } else if constexpr (requires { x.imag(); }) {
      x = {element<typename T::value_type>(), element<typename T::value_type>()};
    } else if constexpr (requires { x.has_value(); }) {
      if (element<bool>()) x = element<typename T::value_type>();
    } else if constexpr (requires { x.valueless_by_exception(); }) {
      choose(x, std::make_index_sequence<std::variant_size_v<T>>());
    } else if constexpr (requires { x.fields(); }) {
      assign(x.fields());
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      assign(x);
    } else {
      x = static_cast<T>(static_cast<float>(between(-100, 100)));
    }
    return x;
  }

 private:
  template <class Fields>
  void assign(Fields&& fields) {
    std::apply([this]<class... F>(F&... field) { ((field = this->element<F>()), ...); }, fields);
  }

  template <class V, std::size_t... K>
  void choose(V& variant, std::index_sequence<K...> /*alternatives*/) {
    const auto chosen = bits() % sizeof...(K);
    ((chosen == K ? void(variant.template emplace<K>(element<std::variant_alternative_t<K, V>>())) : void()), ...);
  }

  uint64_t state_;
};

/// f(0), f(1), ... f(n - 1).
template <class F>
auto tabulate(Int n, F f) {
  std::vector<decltype(f(n))> values;
  values.reserve(n);
  for (Int i = 0; i < n; ++i) values.push_back(f(i));
  return values;
}

/// f of each value.
template <class T, class F>
auto mapped(const std::vector<T>& values, F f) {
  return tabulate(std::ssize(values), [&](Int i) { return f(values[i]); });
}

template <class T>
std::vector<T> random_elements(Int n, uint64_t seed = 1) {
  Random random(seed << 32 ^ n);
  return tabulate(n, [&](Int) { return random.element<T>(); });
}

/// Whole numbers from `low` to `high`, both included.
template <class T = int>
std::vector<T> random_between(Int n, Int low, Int high, uint64_t seed = 2) {
  Random random(seed << 32 ^ n);
  return tabulate(n, [&](Int) { return static_cast<T>(random.between(low, high)); });
}

template <class T = float>
std::vector<T> random_reals(Int n, double low = -1, double high = 1, uint64_t seed = 3) {
  Random random(seed << 32 ^ n);
  return tabulate(n, [&](Int) { return static_cast<T>(random.real(low, high)); });
}

template <class T>
accel::Vector<T> vector_of(const std::vector<T>& values) {
  return accel::Vector<T>(values);
}

template <class T, auto N>
accel::Array<T, N> array_of(const accel::Shape<N>& shape, const std::vector<T>& values) {
  return accel::Array<T, N>(shape, values);
}

}  // namespace nofib

ACCEL_RECORD(nofib::Affine, a, b);
