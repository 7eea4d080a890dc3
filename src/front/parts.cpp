// Reads and replaces parts. A read is slices and picks; an update is one `select` on a box, as analysis/parts.hpp
// needs.
#include <accel/detail/untyped_parts.hpp>

#include "front/indexing.hpp"
#include "ir/views.hpp"

namespace accel::detail::untyped {
namespace {

Term count_after_trim(const Selector& trim, const ArrayTerm& a, const Term& extent, const Call& call) {
  const Term &before = trim.first, &after = trim.second;
  const Term fits = at_most(integer(0), before) & at_most(integer(0), after) & at_most(before, extent - after);
  return require(fits, extent - after - before,
                 about(a, index_error(call, "{} and {} cannot be trimmed off an axis of extent {}")),
                 Terms{before, after, extent});
}

/// `a` with `value(index in the part)` throughout the part. `block` is the shape that the part must have, or null.
ArrayTerm overwritten(const ArrayTerm& a, Selectors given, const ArrayTerm* block, Function value, const Call& call) {
  using Kind = Selector::Kind;
  std::vector<Selector> part(given.begin(), given.end());
  part.resize(a.extents.size());

  Terms extents = a.extents, counts, kept;
  for (std::size_t k = 0; k != part.size(); ++k) {
    const auto& [kind, first, second, step] = part[k];
    const Term& extent = a.extents[k];
    switch (kind) {
      case Kind::whole: counts.push_back(extent); break;
      case Kind::range: counts.push_back(count_in_range(first, second, step, a, extent, call)); break;
      case Kind::trim: counts.push_back(count_after_trim(part[k], a, extent, call)); break;
      case Kind::position: counts.push_back(integer(1)); break;
    }
    if (kind != Kind::position) {
      kept.push_back(counts[k]);
    } else if (is_host_value(first)) {
      extents = require_all(in_range(first, extent), extents, position_outside(call), Terms{first, extent});
    }
  }
  if (block != nullptr) {
    const std::string shape = holes(kept.size());
    extents = require_equal(kept, block->extents, extents,
                            "a part of shape " + shape + " cannot be replaced by an array of shape " + shape, call);
  }

  const auto element = [&](Leaves index) {
    Terms within;
    Term inside;
    for (std::size_t k = 0; k != part.size(); ++k) {
      const auto& [kind, first, second, step] = part[k];
      const Term offset = kind == Kind::whole ? index[k] : index[k] - first;
      if (step) {
        const Term span = either(is_zero(counts[k]), counts[k], (counts[k] - 1) * step + 1);
        inside = conjoin(inside, is_in_part(offset, span) & is_zero(binary(Op::modulo, offset, step)));
      } else if (kind != Kind::whole) {
        inside = conjoin(inside, is_in_part(offset, counts[k]));
      }
      if (kind != Kind::position)
        within.push_back(step ? make_term(Op::divide, Type::i64, {offset, step}, ir::exact_division) : offset);
    }
    Terms result = inside ? select(inside, value(within), read_inside(a, index)) : value(within);
    // As in `pick`, the extents stay the same for every position that is not the host's.
    for (std::size_t k = 0; k != part.size(); ++k) {
      const Term& first = part[k].first;
      if (part[k].kind != Kind::position || is_host_value(first)) continue;
      result = checked(in_range(first, a.extents[k]), result, position_outside(call), {first, a.extents[k]});
    }
    return result;
  };
  return generate(shape_with(std::move(extents)), element, call);
}

}  // namespace

ArrayTerm slice_part(const ArrayTerm& a, Selectors part, const Call& call) {
  ArrayTerm rest = a;
  std::size_t axis = 0;
  for (const Selector& selector : part) {
    if (selector.kind == Selector::Kind::position) {
      rest = pick(rest, selector.first, Axis{axis}, call);
      continue;
    }
    if (selector.kind == Selector::Kind::range) {
      rest = slice(rest, selector.first, selector.second, selector.step, Axis{axis}, call);
    } else if (selector.kind == Selector::Kind::trim) {
      const Term count = count_after_trim(selector, a, rest.extents[axis], call);
      rest = along_axis(rest, axis, count, [&](const Term& j) { return j + selector.first; }, call);
    }
    ++axis;
  }
  return rest;
}

ArrayTerm update_part(const ArrayTerm& a, Selectors part, const ArrayTerm& block, const Call& call) {
  return overwritten(a, part, &block, [&](Leaves index) { return read_inside(block, index); }, call);
}

ArrayTerm fill_part(const ArrayTerm& a, Selectors part, const Terms& value, const Call& call) {
  return overwritten(a, part, nullptr, [&](Leaves /*index*/) { return value; }, call);
}

}  // namespace accel::detail::untyped
