// Updates cost what they write: the plan copies no whole array, and the results are the interpreter's.
#include <accel/give_up.hpp>
#include <accel/part.hpp>

#include "support/nofib.hpp"

namespace nofib::in_place {
namespace {

using Grid = Acc<int, 2>;

Matrix<int> grid_of(Int rows, Int columns) {
  return array_of(Shape{rows, columns}, random_between(rows * columns, 1, 99));
}
Grid row(const Grid& m, const Exp<Int>& i) { return slice(m, i, i + 1, Axis{0}); }
Grid column(const Grid& m, const Exp<Int>& j) { return slice(m, j, j + 1, Axis{1}); }

int count_of(const std::string& text, const std::string& steps) {
  int count = 0;
  for (auto at = steps.find(text); at != std::string::npos; at = steps.find(text, at + 1)) ++count;
  return count;
}

template <class Program>
void expect_in_place(int kernels, const Program& program, const Where& where = Where::current()) {
  const std::string ir = explain(program).ir, steps = ir.substr(0, ir.find("\nhost\n"));
  INFO("line " << where.line() << "\n" << steps);
  CHECK(count_of("update kernel", steps) == kernels);
  CHECK(count_of("whole-array copy", steps) == 0);
  CHECK_NOTHROW(run(backend().with({.check = true}), program));
}

TEST_CASE("a loop changes a row, a column or an element in place", "[update][plan]") {
  for (const auto& m : {grid_of(9, 70), grid_of(70, 9)}) {
    const auto loop = [&](const auto& body) { return for_loop(8, m, body); };
    expect_in_place(
        1, loop([](auto i, Grid s) { return update(s, std::tuple{i + 1, 0}, row(s, i) * 3 + row(s, i + 1)); }));
    expect_in_place(1,
                    loop([](auto j, Grid s) { return update(s, std::tuple{0, j}, column(s, 8 - j) + column(s, j)); }));
    expect_in_place(1,
                    loop([](auto i, Grid s) { return update(s, std::tuple{i, i}, fill(Shape{1, 1}, s(i + 1, 0))); }));
  }
}

TEST_CASE("a mask of one index is an update", "[update][plan]") {
  const auto masked = [](const auto& element) {
    return for_loop(12, grid_of(9, 40), [&](auto k, Grid s) {
      return imap(s, [&](auto x, auto i, auto j) { return element(k, x, i, j); });
    });
  };
  expect_in_place(1, masked([](auto k, auto x, auto i, auto) { return select(i == k - 1, x * 3, x); }));
  expect_in_place(1, masked([](auto k, auto x, auto i, auto j) { return select(i > k && k == j, x + 7, x); }));
  expect_in_place(1, masked([](auto k, auto x, auto, auto j) { return select(j != 5 * k, x, -x); }));
}

TEST_CASE("a mask may be an array", "[update][plan]") {
  expect_in_place(1, for_loop(8, grid_of(9, 40), [](auto k, Grid s) {
                    return select(replicate(iota(s.extent(0)), s.extent(1), Axis{1}) == k + 1, s * 3, s);
                  }));
}

TEST_CASE("an update reads the latest version of an array where earlier ones have not changed it", "[update][plan]") {
  const Int n = 40;
  expect_in_place(2, for_loop(n - 1, grid_of(n, n), [&](auto k, Grid a) {
                    const Grid rest = slice(slice(a, k + 1, n, Axis{0}), k + 1, n, Axis{1});
                    return update(update(a, std::tuple{0, k}, column(a, k) * 3), std::tuple{k + 1, k + 1}, rest * 5);
                  }));
}

TEST_CASE("a scatter of few elements costs what it writes", "[update][plan][permute]") {
  const Int n = 4000, few = 300;
  const auto places = vector_of(random_between(few, 0, 99));
  const auto expect_sparse = [&](const auto& start, const auto& step) {
    const auto program = for_loop(3, start, step);
    const std::string ir = explain(program).ir, steps = ir.substr(0, ir.find("\nhost\n"));
    INFO(steps);
    CHECK(count_of("whole-array copy", steps) == 0);
    CHECK(count_of("swapped", steps) == 0);
    const auto [got, wanted] = std::tuple{run(program), run(Backend::interpreter(), program)};
    expect_values(got, wanted.to_vector());
  };
  const auto integers = vector_of(random_between(n, 1, 99));
  expect_sparse(integers, [&](auto k, auto a) { return scatter(gather(a, places + 1), a, iota(few) * 2 + k); });
  expect_sparse(integers, [&](auto, auto a) { return scatter(gather(a, places + 1), a, places, _1 + _2); });
  expect_sparse(run(cast<float>(integers)), [&](auto, auto a) {
    return permute(gather(a, places + 1), a, [&](auto i) { return when(i % 7 != 0, places(i)); }, _1 + _2);
  });
  expect_sparse(run(zip(integers, cast<double>(integers))),
                [&](auto k, auto a) { return scatter(zip(places + cast<int>(k), cast<double>(places)), a, places); });
  expect_error<IndexError>([&] { run(scatter(cast<float>(places), cast<float>(integers), places - 50, _1 + _2)); });
}

TEST_CASE("elimination reads its pivot's row and column around the part that it changes", "[update][plan]") {
  const Int n = 40;
  expect_in_place(1, for_loop(n, grid_of(n, n), [&](auto k, Grid a) {
                    const auto rest = std::tuple{n - k - 1, n - k - 1};
                    return update(a, std::tuple{k + 1, k + 1}, generate(rest, [&](auto i, auto j) {
                                    return a(k + 1 + i, k + 1 + j) - a(k + 1 + i, k) * a(k, k + 1 + j);
                                  }));
                  }));
}

TEST_CASE("a part that reads itself elsewhere is computed before it is written", "[update][plan]") {
  const auto loop = [](const auto& body) { return for_loop(6, grid_of(12, 2100), body); };
  expect_in_place(2, loop([](auto i, Grid s) { return update(s, std::tuple{i, 0}, reverse(row(s, i), Axis{1})); }));
  expect_in_place(2, loop([](auto i, Grid s) { return update(s, std::tuple{i, 0}, row(s, i) - s(i, i)); }));
  expect_in_place(2, loop([](auto i, Grid s) { return update(s, std::tuple{i + 1, 0}, slice(s, i, i + 3, Axis{0})); }));
}

TEST_CASE("rows are swapped in place, at a position from the data", "[update][plan]") {
  expect_in_place(3, for_loop(9, grid_of(9, 50), [](auto i, Grid s) {
                    const Exp<Int> other = cast<Int>(argmax(pick(s, i, Axis{1}))());
                    const auto row_at = [&](auto k) {
                      return generate(std::tuple{1, s.extent(1)}, [&](auto, auto j) { return s(k, j); });
                    };
                    return update(update(s, std::tuple{i, 0}, row_at(other)), std::tuple{other, 0}, row_at(i));
                  }));
}

TEST_CASE("two arrays with the same part share a kernel", "[update][plan]") {
  const auto m = grid_of(9, 50);
  expect_in_place(1, for_loop(9, std::tuple{m, m + 1}, [](auto i, auto state) {
                    const auto [a, b] = state;
                    const auto both = row(a, max(i - 1, 0)) + row(b, max(i - 1, 0));
                    return std::tuple{update(a, std::tuple{i, 0}, both * 3),
                                      update(b, std::tuple{i, 0}, both - row(a, i))};
                  }));
}

TEST_CASE("inner loops and branches take over an array that dies in them", "[update][plan]") {
  const auto m = grid_of(8, 4096);
  const auto bump = [](auto i, Grid s) { return update(s, std::tuple{i, 0}, row(s, i) + 1); };
  const auto nested = for_loop(20, m, [&](auto, Grid s) { return for_loop(8, s, bump); });
  expect_in_place(1, nested);
  expect_in_place(1, for_loop(8, m, [&](auto i, Grid s) { return if_else(i % 3 == 0, bump(i, s), s); }));

  const auto before = backend().stats().kernels_launched;
  run(nested);
  CHECK(backend().stats().kernels_launched - before <= 20 * 8 + 1);
}

TEST_CASE("an inner loop takes over an array whose pivot or row it keeps", "[update][plan]") {
  const auto m = grid_of(8, 4096);
  const auto sweeps = [&](const auto& kept_of) {
    const auto program = for_loop(6, m, [&](auto k, Grid s) {
      const auto kept = kept_of(s, k);
      return for_loop(2, s, [&](auto t, Grid b) { return update(b, std::tuple{k + t, 0}, row(b, k + t) * 3 - kept); });
    });
    expect_in_place(1, program);
    // A round has a kernel for what it keeps and two updates. Only the input is copied.
    const auto before = backend().stats().kernels_launched;
    run(program);
    CHECK(backend().stats().kernels_launched - before <= 6 * 3 + 1);
  };
  sweeps([](const Grid& s, auto k) { return s(k, k); });
  sweeps([](const Grid& s, auto k) { return compute(row(s, k)); });
}

TEST_CASE("what is needed of an array after its update is saved first", "[update][plan]") {
  const auto m = grid_of(40, 40);
  const auto with_old = [&](const auto& kept_of) {
    const auto program = for_loop(9, m, [&](auto k, Grid s) {
      const Grid changed = update(s, std::tuple{k, 0}, row(s, k + 1) + 1);
      return update(changed, std::tuple{0, k}, column(changed, k) * kept_of(s, k));
    });
    const std::string ir = explain(program).ir;
    CHECK(count_of("which a later step reads", ir) == 0);
    CHECK_NOTHROW(run(backend().with({.check = true}), program));
  };
  with_old([](const Grid& s, auto k) { return s(k, k); });
  with_old([](const Grid& s, auto k) { return transpose(row(s, k)); });
  with_old([](const Grid& s, auto k) { return column(s, k + 1); });
  with_old([](const Grid& s, auto k) { return generate(Shape{40, 1}, [&](auto i, auto) { return s(k, 39 - i); }); });
  with_old([](const Grid& s, auto k) { return select(k == 0, s(0, k << 40), 3); });
}

TEST_CASE("a strided part that is updated from its neighbours is a stencil", "[update][plan]") {
  const Vector<int> v = vector_of(random_between(GENERATE(2, 37, 38), 1, 99));
  const Exp<Int> n = use(v).size();
  const Part odd{Range{1, n, 2}}, even{Range{0, n - 1, 2}};
  const auto lifted = update(v, odd, slice(v, odd) - slice(v, even));
  std::vector<int> wanted = v.to_vector();
  for (std::size_t k = 1; k < wanted.size(); k += 2) wanted[k] -= wanted[k - 1];
  expect_values(lifted, wanted);
  CHECK_THAT(explain(lifted).ir, !ContainsSubstring("irregular"));
}

TEST_CASE("an update takes its place from its own array", "[update][plan]") {
  const auto m = grid_of(8, 300);
  expect_in_place(1, for_loop(8, m, [](auto k, Grid s) {
                    return update(s, std::tuple{s(k, 0) & 7, 0}, fill(Shape{1, 300}, 5) + cast<int>(k));
                  }));
  const auto guarded = for_loop(
      12, m, [](auto k, Grid s) { return update(s, std::tuple{select(k < 8, s(k, 0) & 7, 1), 0}, row(s, 0) + 1); });
  CHECK_NOTHROW(run(backend().with({.check = true}), guarded));
  const auto outside = for_loop(9, m, [](auto k, Grid s) { return update(s, std::tuple{s(k, 0) & 7, 0}, row(s, 0)); });
  expect_error<IndexError>([&] { run(outside); });
}

TEST_CASE("an array that is needed later is copied, and explain says why", "[update][plan]") {
  const auto m = grid_of(9, 50);
  const auto looped = for_loop(9, m, [](auto i, Grid s) {
    const auto next = update(s, std::tuple{i, 0}, row(s, 0) * 2);
    return zip_with(reshape(sort(flatten(next)), s.shape()), s, _1 + _2);
  });
  CHECK_THAT(explain(looped).ir, ContainsSubstring("which a later step reads (") && ContainsSubstring("in_place.cpp"));
  CHECK_NOTHROW(run(backend().with({.check = true}), looped));
  const std::vector<int> kept = m.to_vector();
  const auto changed = update(m, std::tuple{2, 0}, row(m, 3));
  CHECK_THAT(explain(changed).ir, ContainsSubstring("which is an input"));
  CHECK(run(changed).to_vector()[100] == kept[150]);
  CHECK(m.to_vector() == kept);
}

TEST_CASE("most of an array is replaced in one pass with the rest", "[update][plan]") {
  const auto smooth = [](Int n) {
    return for_loop(3, grid_of(30, 30), [=](auto, Grid s) {
      const auto box = [&](Int i, Int j) { return slice(slice(s, i, i + n, Axis{0}), j, j + n, Axis{1}); };
      return update(s, std::tuple{1, 1}, box(0, 1) + box(2, 1) + box(1, 0) + box(1, 2));
    });
  };
  expect_in_place(0, smooth(28));
  expect_in_place(2, smooth(5));
}

TEST_CASE("an argument that is given up is updated in place, unless it is shared", "[update][compile]") {
  const auto set = compile([](auto a, auto i) { return update(a, i, fill(1, 9)); });
  Vector<int> table = vector_of(std::vector<int>(5000, 1));
  const Vector<int> kept = table;
  const Vector<int> changed = set(give_up(table), 3);
  CHECK((table.size() == 0 && kept.at(3) == 1 && changed.at(3) == 9));

  table = vector_of(std::vector<int>(5000, 1));
  const auto before = backend().stats().kernels_launched;
  for (int i = 0; i < 8; ++i) table = set.enqueue(give_up(table), i);
  CHECK((table.at(7) == 9 && table.at(8) == 1));
  CHECK(backend().stats().kernels_launched - before <= 8);

  CHECK_THROWS_AS(set(give_up(table), 5000), IndexError);
  CHECK(table.size() == 0);
}

TEST_CASE("tuples are given up, and so are arguments that are passed twice", "[update][compile]") {
  using Pair = std::tuple<Vector<int>, Vector<int>>;
  const Compiled<Pair(Pair, Vector<int>, Int)> step = compile([](auto pair, auto other, auto k) {
    return std::tuple{scatter(fill(1, 7), std::get<0>(pair), fill(1, k)), std::get<1>(pair) + reverse(other)};
  });
  Pair pair{Vector<int>{1, 2}, Vector<int>{3, 5}};
  pair = step(give_up(pair), std::get<1>(pair), 1);
  expect_values<int>(std::get<0>(pair), {1, 7});
  expect_values<int>(std::get<1>(pair), {8, 8});

  // Two arrays with one buffer.
  const Matrix<int> whole(Shape{1, 2}, {4, 6});
  pair = {run(flatten(whole)), run(flatten(whole))};
  pair = step(give_up(pair), Vector<int>{0, 1}, 0);
  expect_values<int>(std::get<0>(pair), {7, 6});
  expect_values<int>(whole, {4, 6});
}

TEST_CASE("an update that a later one replaces whole cannot fail", "[update][guards]") {
  const auto twice = compile([](Acc<int, 1> v, Acc<Int, 1> starts, Acc<int, 1> block) {
    return for_loop(1, v, [&](auto k, auto s) {
      return update(update(s, starts(k), fill(1, 5)), k, take(block, block.size() - k));
    });
  });
  const Vector<int> v{1, 2, 3};
  expect_values<int>(twice(v, Vector<Int>{2}, Vector<int>{7}), {7, 2, 5});
  expect_values<int>(twice(v, Vector<Int>{9}, Vector<int>{7, 8, 9}), {7, 8, 9});
  expect_error<IndexError>([&] { twice(v, Vector<Int>{9}, Vector<int>{7, 8}); }, {"does not fit"});
}

TEST_CASE("a part that does not fit is an error in place too", "[update][errors]") {
  const auto placed = compile([](Grid m, Acc<Int, 1> tops, Grid block) {
    return for_loop(tops.size(), m, [&](auto k, Grid s) { return update(s, std::tuple{tops(k), 1}, block); });
  });
  const Matrix<int> m(Shape{4, 3}, std::vector<int>(12)), block(Shape{1, 2}, {7, 8});
  expect_values<int>(placed(m, Vector<Int>{3, 0}, block), {0, 7, 8, 0, 0, 0, 0, 0, 0, 0, 7, 8});
  expect_values<int>(placed(m, Vector<Int>{4}, Matrix<int>(Shape{0, 2}, {})), std::vector<int>(12));
  for (const Int top : {Int{-1}, Int{4}, std::numeric_limits<Int>::max(), std::numeric_limits<Int>::min()})
    expect_error<IndexError>([&] { placed(m, Vector<Int>{0, top}, block); }, {"does not fit"});
  expect_error<IndexError>([&] { placed(m, Vector<Int>{5}, Matrix<int>(Shape{0, 2}, {})); }, {"does not fit"});
}

}  // namespace
}  // namespace nofib::in_place
