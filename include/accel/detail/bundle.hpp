// Bundles: an array, or a tuple of bundles. They are what is run, chosen between and looped over.
#pragma once

#include <accel/array.hpp>

namespace accel::detail {

template <class X>
struct BundleTraits {
  static constexpr bool valid = false;
  using Accs = Invalid;
  using Arrays = Invalid;
};

template <AnyArray A>
struct BundleTraits<A> {
  static constexpr bool valid = true;
  using Accs = AccLike<A>;
  using Arrays = Array<ElementOf<A>, rank_of<A>>;
};

/// The same bundle with an `Acc`, or an `Array`, in each place.
template <class X>
using AccsOf = typename BundleTraits<std::remove_cvref_t<X>>::Accs;
template <class X>
using ArraysOf = typename BundleTraits<std::remove_cvref_t<X>>::Arrays;

template <class X>
concept Bundle = BundleTraits<std::remove_cvref_t<X>>::valid;

template <Bundle X, Bundle... Rest>
struct BundleTraits<std::tuple<X, Rest...>> {
  static constexpr bool valid = true;
  using Accs = std::tuple<AccsOf<X>, AccsOf<Rest>...>;
  using Arrays = std::tuple<ArraysOf<X>, ArraysOf<Rest>...>;
};

template <Bundle A, Bundle B>
struct BundleTraits<std::pair<A, B>> {
  static constexpr bool valid = true;
  using Accs = std::pair<AccsOf<A>, AccsOf<B>>;
  using Arrays = std::pair<ArraysOf<A>, ArraysOf<B>>;
};

template <class X>
void append_arrays(ArrayTerms& terms, const X& bundle) {
  if constexpr (AnyArray<X>) {
    terms.push_back(detail::term_of(bundle));
  } else if constexpr (Bundle<X>) {
    for_each_below<arity<X>>([&](auto k) { detail::append_arrays(terms, std::get<k()>(bundle)); });
  }
}

template <class X>
ArrayTerms terms_of(const X& bundle) {
  static_assert(Bundle<X>, "accel: expected an array or a std::tuple of arrays; make an Exp into one with unit(x)");
  ArrayTerms terms;
  detail::append_arrays(terms, bundle);
  return terms;
}

template <class X, class Contents>
X take_bundle(const Contents*& next);

template <class X, class Contents, class... Part>
X take_parts([[maybe_unused]] const Contents*& next, List<Part...> /*parts*/) {
  return X{detail::take_bundle<Part>(next)...};
}

template <class X, class Contents>
X take_bundle(const Contents*& next) {
  if constexpr (AnyArray<X>) {
    return Access::make<X>(*next++);
  } else {
    return detail::take_parts<X>(next, PartsOf<X>{});
  }
}

/// The bundle of `Acc`s with these terms, or of `Array`s with these handles.
template <class X, class Contents>
X make_bundle(const std::vector<Contents>& contents) {
  const Contents* next = contents.data();
  return detail::take_bundle<X>(next);
}

}  // namespace accel::detail
