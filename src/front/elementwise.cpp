// The operations that make each element by itself.
#include "front/skeletons.hpp"

namespace accel::detail::untyped {

ArrayTerm generate(const ArrayTerm& shape, Function element, const Call& call) {
  return generate_flat(
      shape_of(shape), [&](const Term& position) { return element(index_at(position, shape.extents)); }, call);
}

ArrayTerm fill(Terms extents, const Terms& value, const Call& call) {
  return generate_flat(make_shape(std::move(extents), call), [&](const Term& /*position*/) { return value; }, call);
}

ArrayTerm iota(const Term& count, const Call& call) {
  return generate_flat(make_shape({count}, call), [](const Term& position) { return Terms{position}; }, call);
}

ArrayTerm random_array(Distribution distribution, Type type, Terms extents, const Term& seed, const Call& call) {
  const auto element = [&](const Term& position) {
    return Terms{random(distribution, type, seed, position, integer(0))};
  };
  return generate_flat(make_shape(std::move(extents), call), element, call);
}

ArrayTerm imap(const ArrayTerm& a, BinaryFunction f, const Call& call) {
  const auto element = [&](const Term& position) { return f(read_flat(a, position), index_at(position, a.extents)); };
  return generate_flat(shape_of(a), element, call);
}

ArrayTerm zip(std::initializer_list<const ArrayTerm*> arrays, const Call& call) {
  const ArrayTerm shape = common_shape(arrays, call);
  ArrayTerm zipped = shape;
  for (const ArrayTerm* array : arrays) {
    const auto element = [&](const Term& position) { return read_flat(*array, position); };
    const bool broadcasts = array->extents.size() != shape.extents.size();
    zipped.leaves =
        joined(std::move(zipped.leaves), broadcasts ? generate_flat(shape, element, call).leaves : array->leaves);
  }
  return zipped;
}

ArrayTerm project(const ArrayTerm& a, std::size_t first, std::size_t count) {
  return {a.extents, a.size, joined({}, Leaves(a.leaves).subspan(first, count))};
}

ArrayTerm compute(const ArrayTerm& a, const Call& call) {
  return generate_stored(shape_of(a), [&](const Term& position) { return read_flat(a, position); }, call);
}

}  // namespace accel::detail::untyped
