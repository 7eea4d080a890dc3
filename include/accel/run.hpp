// Evaluating an array expression, or a `std::tuple` of them.
#pragma once

#include <accel/backend.hpp>
#include <accel/detail/bundle.hpp>

namespace accel {

/// The result as `Array`s, once it is computed.
template <class A>
detail::ArraysOf<A> run(const Backend& backend, const A& a) {
  return detail::make_bundle<detail::ArraysOf<A>>(detail::run_terms(backend, detail::terms_of(a), detail::Wait::yes));
}

/// `run` on the preferred backend.
template <class A>
detail::ArraysOf<A> run(const A& a) {
  return accel::run(Backend::preferred(), a);
}

/// The result as `Array`s that may still be pending. It waits where the host needs data; see docs/limits.md.
template <class A>
detail::ArraysOf<A> enqueue(const Backend& backend, const A& a) {
  return detail::make_bundle<detail::ArraysOf<A>>(detail::run_terms(backend, detail::terms_of(a), detail::Wait::no));
}

/// `enqueue` on the preferred backend.
template <class A>
detail::ArraysOf<A> enqueue(const A& a) {
  return accel::enqueue(Backend::preferred(), a);
}

/// What `run` would do. It runs nothing.
template <class A>
Explanation explain(const Backend& backend, const A& a) {
  return detail::explain_terms(backend, detail::terms_of(a));
}

/// `explain` on the preferred backend.
template <class A>
Explanation explain(const A& a) {
  return accel::explain(Backend::preferred(), a);
}

}  // namespace accel
