// Random programs on grids with a short axis of components, which they stack and take apart, against the interpreter.
#include <accel/all.hpp>

#include "support/catch.hpp"
#include "support/random_program.hpp"

namespace nofib::random {
namespace {

using namespace accel;
using namespace accel::placeholders;

using Field = Acc<std::uint32_t, 3>;
using Component = Acc<std::uint32_t, 2>;

/// All its fields have one shape, with the components along the first axis or the last.
class FieldMaker {
 public:
  FieldMaker(std::uint64_t seed, const Field& start, int axis, Int count)
      : dice_(seed), axis_(axis), is_first_(axis == 0), count_(count), fields_{start} {}

  Field block(int depth) {
    const std::size_t before = fields_.size();
    for (Int steps = dice_.between(2, 5); steps > 0; --steps)
      fields_.push_back(depth > 0 && dice_.one_in(3) ? control(depth - 1) : dice_.one_in(6) ? whole() : plain());
    const Field last = fields_.back();
    fields_.resize(before);
    return last;
  }

 private:
  Field any_field() { return dice_.pick_recent(fields_); }
  Component any_component() {
    const Field a = any_field();
    return pick(a, dice_.below(count_), axis_);
  }
  [[nodiscard]] Field repeated(const Component& x) const { return replicate(x, count_, axis_); }
  Axis any_axis() { return Axis{static_cast<int>(dice_.below(3))}; }

  Field stacked() {
    const Component a = any_component(), b = any_component(), c = any_component();
    if (count_ == 2) return stack(a * b + 1U, roll(c, 1), axis_);
    if (count_ == 3) return stack(a + b, 3U * c, a ^ roll(c, -1, Axis{0}), axis_);
    return stack(a, b, c, a * c + 1U, b - c, axis_);
  }

  Field with_component(const Field& a, const Exp<Int>& k, const Component& x) const {
    return is_first_ ? update(a, Part{k}, x) : update(a, Part{Trim{}, Trim{}, k}, x);
  }

  Field plain() {
    const Field a = any_field(), b = any_field();
    const Int k = dice_.below(count_);
    const Axis along = any_axis();
    switch (dice_.below(15)) {
      case 0: return a * 3U + b;
      case 1: return roll(a, k - 1, along);
      case 2: return reverse(a, along) - b;
      case 3: return with_component(a, k, any_component() + 5U);
      case 4: return a + repeated(fold(b, 0U, _1 + _2, axis_));
      case 5: return a ^ repeated(fold(b, 7U, [](auto /*x*/, auto y) { return y; }, axis_));
      case 6: return concat(drop(a, k, axis_), take(b, k, axis_), axis_);
      case 7:
        return stencil(a, boundary::constant(9U),
                       [](auto at) { return at(-1, 0, 0) + 2U * at(0, 1, 0) - at(0, 0, 1); });
      case 8:
        return imap(a, [&](auto x, auto i, auto j, auto l) {
          return select(x % 3U == 0U, b(i, j, l), cast<std::uint32_t>(i + 2 * j + 4 * l));
        });
      case 9: return update(a, Part{Trim{}, Trim{1, 1}}, slice(b, Part{Trim{}, Trim{2, 0}}));
      case 10:
        return std::get<1>(unzip(map(zip(a, b), [](auto p) { return std::tuple{get<0>(p), get<0>(p) - get<1>(p)}; })));
      case 11: return compute(a + 1U);
      default: return stacked();
    }
  }

  /// What needs a field whole, or a component that only the run knows.
  Field whole() {
    const Field a = any_field(), b = any_field();
    const Axis along = any_axis();
    const Exp<Int> k = cast<Int>(sum(b)() % static_cast<std::uint32_t>(count_));
    switch (dice_.below(8)) {
      case 0: return sort(a, along);
      case 1: return scan(a, _1 + _2, along);
      case 2: return a + fold(b * b, 0U, _1 + _2);
      case 3: return with_component(a, k, any_component());
      case 4: return a - repeated(pick(b, k, axis_));
      case 5: return reshape(reverse(flatten(a)), a.shape());
      case 6: return a + replicate(fold(b, 0U, _1 + _2, Axis{1}), a.extent(1), Axis{1});
      default: return transpose(compute(transpose(a, Axis{0}, Axis{2})), Axis{0}, Axis{2});
    }
  }

  Field block_after(const std::vector<Field>& state, int depth) {
    fields_.insert(fields_.end(), state.begin(), state.end());
    const Field last = block(depth);
    fields_.resize(fields_.size() - state.size());
    return last;
  }

  Field control(int depth) {
    const Field a = any_field(), b = any_field();
    const Int rounds = dice_.below(4);
    // A step may be traced more than once.
    const auto step = [&, dice = Dice(dice_.bits())](const std::vector<Field>& state) {
      const Dice kept = std::exchange(dice_, dice);
      const Field next = block_after(state, depth);
      dice_ = kept;
      return next;
    };
    switch (dice_.below(4)) {
      case 0: return if_else(sum(a) % 2U == 0U, step({a}), b);
      case 1:
        return for_loop(rounds, a, [&](auto round, Field s) { return step({s, s + cast<std::uint32_t>(round)}); });
      case 2:
        return std::get<1>(while_loop(
            std::tuple{unit(Int{0}), a}, [&](auto s) { return std::get<0>(s) < rounds; },
            [&](auto s) { return std::tuple{std::get<0>(s) + 1, step({std::get<1>(s)})}; }));
      default:
        const auto [now, before] = for_loop(rounds, std::tuple{a, b}, [&](auto /*round*/, auto s) {
          return std::tuple{step({std::get<1>(s), std::get<0>(s)}), std::get<0>(s)};
        });
        return now - 3U * before;
    }
  }

  Dice dice_;
  Axis axis_;
  bool is_first_;
  Int count_;
  std::vector<Field> fields_;
};

}  // namespace

TEST_CASE("random programs on components agree with the interpreter", "[random][components]") {
  const std::string name = Backend::preferred().name();
  const std::uint64_t first = setting("ACCEL_RANDOM_SEED", 1);
  const std::uint64_t count = setting("ACCEL_RANDOM_COUNT", name == "cpu" || name == "cuda" ? 10 : 2);
  const std::uint64_t seed = GENERATE_COPY(range(first, first + count));
  INFO("ACCEL_RANDOM_SEED=" << seed << " ACCEL_RANDOM_COUNT=1");

  Dice dice(~seed);
  const Int components = dice.pick(std::array{2, 3, 3, 5}), height = dice.between(2, 7),
            width = dice.one_in(4) ? 260 : dice.between(0, 6);
  const int axis = dice.one_in(2) ? 0 : 2;
  const Shape shape = axis == 0 ? Shape{components, height, width} : Shape{width, height, components};
  const Array<std::uint32_t, 3> start = run(Backend::interpreter(), random_bits(shape, seed));
  const auto f = [&](const Field& field) { return FieldMaker(seed, field, axis, components).block(2); };
  const std::vector<std::uint32_t> wanted = run(Backend::interpreter(), f(start)).to_vector();
  CHECK((dice.one_in(2) ? compile(f)(start) : run(f(random_bits(shape, seed)))).to_vector() == wanted);
}

}  // namespace nofib::random
