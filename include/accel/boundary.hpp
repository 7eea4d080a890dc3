// What a stencil, `pad` or `read` finds outside an array.
#pragma once

#include <accel/detail/trace.hpp>

namespace accel {
namespace boundary {

/// A boundary that brings an index back inside the array.
enum class Rule : std::uint8_t { clamp, mirror, wrap };

/// Repeats the edge: 1 1 | 1 2 4.
inline constexpr Rule clamp = Rule::clamp;
/// Reflects about the edge element: 4 2 | 1 2 4.
inline constexpr Rule mirror = Rule::mirror;
/// Continues from the other end: 2 4 | 1 2 4.
inline constexpr Rule wrap = Rule::wrap;

/// What `constant` returns.
template <class X>
struct Constant {
  X value;  ///< The value outside the array.
};

/// What `function` returns.
template <class G>
struct Function {
  G outside;  ///< Gives the value at an index outside the array.
};

/// `x` everywhere outside the array.
template <class X>
Constant<X> constant(const X& x) {
  return {x};
}

/// `g(i...)` at each index outside the array.
template <class G>
Function<G> function(G g) {
  return {std::move(g)};
}

}  // namespace boundary

namespace detail {

/// A boundary for arrays of T and rank N, and the function that the untyped one refers to.
template <class T, std::size_t N, class B>
class BoundaryFor {
  static_assert(never<B>, "accel: expected boundary::clamp, mirror, wrap, constant(x) or function(g)");
};

template <class T, std::size_t N>
class BoundaryFor<T, N, boundary::Rule> {
 public:
  explicit BoundaryFor(boundary::Rule rule) : edge_(static_cast<untyped::Edge>(rule)) {}
  Terms operator()(Leaves /*index*/) const { return {}; }
  [[nodiscard]] untyped::Boundary get() const { return {edge_, *this}; }

 private:
  untyped::Edge edge_;
};

template <class T, std::size_t N, class X>
class BoundaryFor<T, N, boundary::Constant<X>> {
 public:
  explicit BoundaryFor(const boundary::Constant<X>& constant) : value_(detail::leaves_of(Exp<T>(constant.value))) {}
  Terms operator()(Leaves /*index*/) const { return value_; }
  [[nodiscard]] untyped::Boundary get() const { return {untyped::Edge::function, *this}; }

 private:
  Terms value_;
};

template <class T, std::size_t N, class G>
class BoundaryFor<T, N, boundary::Function<G>> {
 public:
  explicit BoundaryFor(const boundary::Function<G>& function) : outside_(function.outside) {}
  Terms operator()(Leaves index) const { return detail::leaves_of(Exp<T>(call_at<N>(outside_, index))); }
  [[nodiscard]] untyped::Boundary get() const { return {untyped::Edge::function, *this}; }

 private:
  mutable G outside_;
};

}  // namespace detail
}  // namespace accel
