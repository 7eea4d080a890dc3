// Only what is needed moves.
#include <accel/derivatives.hpp>
#include <accel/order.hpp>

#include "support/ranks.hpp"

namespace nofib {
namespace {

constexpr Int grid_rows = 37, grid_columns = 24, grid_cells = grid_rows * grid_columns;
constexpr Int int_bytes = sizeof(int), row_bytes = grid_columns * int_bytes, grid_bytes = grid_cells * int_bytes;

Matrix<int> some_grid(int seed = 1) {
  return {Shape{grid_rows, grid_columns},
          tabulate(grid_cells, [&](Int i) { return static_cast<int>((i + seed) * 7919 % 101) - 50; })};
}

TEST_CASE("ranks exchange nothing for a map, or for work along rows", "[.][exchanges]") {
  const Matrix<int> a = some_grid(), b = some_grid(2);
  CHECK(traffic_of(imap(a, [&](auto x, auto i, auto j) { return cast<double>(x * b(i, j)) + cast<double>(i); })) == 0);
  CHECK(traffic_of(scan(a, _1 + _2, Axis{1}) + replicate(sum(b, Axis{1}), grid_columns, Axis{1})) == 0);
  CHECK(traffic_of(sort(a, Axis{1})) == 0);
}

TEST_CASE("ranks exchange one partial result each for a fold, a scan or a filter", "[.][exchanges]") {
  const Int pairs = world().size * (world().size - 1);
  const Vector<Affine> maps = vector_of(random_elements<Affine>(1001));
  CHECK(traffic_of(fold(maps, affine_seed, then)) == pairs * Int{sizeof(Affine)});
  CHECK(traffic_of(scan(maps, then, Axis{0}, from_right)) == pairs * Int{sizeof(Affine)});
  const Matrix<int> a = some_grid();
  CHECK(traffic_of(maximum(a, Axis{0})) == (world().size - 1) * row_bytes);
  CHECK(traffic_of(scan(a, _1 + _2, Axis{0})) == pairs * row_bytes);
  CHECK(traffic_of(filter(flatten(a), _1 > 0)) == pairs * Int{sizeof(Int)});
}

TEST_CASE("ranks exchange the halo for a stencil or a shift", "[.][exchanges]") {
  const Int size = world().size;
  const Matrix<int> a = some_grid();
  const auto cross = [](auto at) { return at(-2, 0) - at(1, 0) + 3 * at(0, 1); };
  CHECK(traffic_of(stencil(a, boundary::mirror, cross)) == (size - 1) * 3 * row_bytes);
  CHECK(traffic_of(stencil(a, boundary::wrap, cross)) == size * 3 * row_bytes);
  CHECK(traffic_of(roll(a, 2, Axis{0})) == size * 2 * row_bytes);
  CHECK(traffic_of(drop(a, 2, Axis{0}) - take(a, grid_rows - 2, Axis{0})) <= (size - 1) * 2 * row_bytes);
}

TEST_CASE("one deep halo serves several rounds of a stencil", "[.][exchanges]") {
  const Int size = world().size, rows = (64 * size) + 1;
  const Matrix<uint32_t> a(Shape{rows, 24}, random_elements<uint32_t>(rows * 24));
  const Matrix<uint32_t> weights = run(a / 3U);
  const auto rounds = [&](auto rule) {
    return for_loop(11, a, [&](auto round, auto u) {
      return stencil(u, rule, [](auto at) { return at(-1, 1) + 3U * at(1, 0); }) * weights + cast<uint32_t>(round);
    });
  };
  // Both grids have a halo of a row a round on either side, where a single round would need one of the first only.
  CHECK(traffic_of(rounds(boundary::wrap)) == size * 11 * 4 * row_bytes);
  CHECK(traffic_of(rounds(boundary::mirror)) == (size - 1) * 11 * 4 * row_bytes);
  CHECK(traffic_of(rounds(boundary::constant(7U))) == (size - 1) * 11 * 4 * row_bytes);
  const auto leapfrog = [&](auto, auto state) {
    const auto [now, before] = state;
    return std::tuple{stencil(now, boundary::clamp, [](auto at) { return at(-2, 1) + 3U * at(1, 0); }) - before, now};
  };
  CHECK(traffic_of(std::get<1>(for_loop(7, std::tuple{a, weights}, leapfrog))) == (size - 1) * 7 * 8 * row_bytes);
  const Matrix<uint32_t> end = run(rounds(boundary::wrap));
  expect_values(mpi::from_parts(backend(), std::get<1>(mpi::local_part(end))), end.to_vector());
}

TEST_CASE("blocks may be empty, or thinner than a halo", "[.][exchanges]") {
  const auto far =
      compile([](auto a) { return stencil(a, boundary::wrap, [](auto at) { return at(-3, 1) - 2 * at(2, 0); }); });
  for (const Int rows : {1, 2, 3, 4, 5, 9}) {
    const auto cell = [&](Int y, Int x) { return static_cast<int>((y + 3 * rows) % rows * 5 + x % 5); };
    const Matrix<int> a(Shape{rows, 5}, tabulate(rows * 5, [&](Int i) { return cell(i / 5, i % 5); }));
    expect_values(far(a),
                  tabulate(rows * 5, [&](Int i) { return cell(i / 5 - 3, i % 5 + 1) - 2 * cell(i / 5 + 2, i % 5); }));
  }
}

TEST_CASE("each element travels at most once for a transpose, a sort or a pass of an FFT", "[.][exchanges]") {
  const Int size = world().size;
  const Matrix<int> a = some_grid();
  CHECK(traffic_of(transpose(a)) < grid_bytes);
  CHECK(traffic_of(reverse(a, Axis{0})) <= grid_bytes);
  // Each rank sends all others 4 samples of 24 bytes for each rank, and a count.
  const Int samples = size * (size - 1) * size * (4 * 24 + 8);
  const Vector<int> keys = vector_of(tabulate(20'000, [](Int i) { return static_cast<int>(i * 7919 % 13); }));
  CHECK(traffic_of(argsort(keys)) < keys.size() * (4 + 8) + samples);
  const Int spectrum_bytes = grid_rows * (grid_columns / 2 + 1) * 16;
  CHECK(traffic_of(rfftn(cast<double>(a)), 1e-9) < 2 * spectrum_bytes);
  CHECK(traffic_of(rfft(cast<double>(a)), 1e-9) == 0);
}

TEST_CASE("a rank's share of a library call counts as one launch", "[.][exchanges]") {
  const Matrix<double> a = run(cast<double>(some_grid()));
  const std::uint64_t before = backend().stats().kernels_launched;
  run(rfft(a));
  CHECK(backend().stats().kernels_launched - before == 1);
}

TEST_CASE("a sort leaves even blocks, however many keys are equal", "[.][exchanges]") {
  const Vector<int> sorted = run(sort(vector_of(tabulate(20'000, [](Int i) { return i % 100 == 0 ? 1 : 0; }))));
  CHECK(std::get<1>(mpi::local_part(sorted)).size() <= 20'000 * 13 / 10 / world().size);
}

TEST_CASE("a permute exchanges tables or elements, and an update nothing", "[.][exchanges]") {
  const Int size = world().size;
  const Vector<int> v = run(flatten(some_grid()));
  CHECK(traffic_of(permute(v, fill(Shape{5}, 1), [](auto i) { return i % 5; }, _1 + _2)) <= size * 5 * int_bytes);
  CHECK(traffic_of(scatter(v, v, iota(grid_cells) * 5 % grid_cells)) < grid_cells * (4 + 8) + size * size * size * 8);
  CHECK(traffic_of(for_loop(grid_rows, some_grid(), [](auto i, auto a) {
          return update(a, std::tuple{i, 1}, slice(slice(a, i, i + 1, Axis{0}), 5, 8, Axis{1}) + 1);
        })) <= grid_rows * (size - 1) * 3 * int_bytes);
}

TEST_CASE("the states that a gradient keeps stay where they were computed", "[.][exchanges]") {
  const Matrix<double> a = run(cast<double>(some_grid()) / 50);
  const auto gradient = [&](Int rounds) {
    return grad(a, [&](auto u) { return sum(for_loop(rounds, u, [](auto, auto v) { return sin(v); })); });
  };
  // The first adjoint is made with no rows, and so is cut elsewhere.
  for (const Int rounds : {1, 7}) CHECK(traffic_of(gradient(rounds), 1e-12) < world().size * 2 * row_bytes);
  CHECK(explain(gradient(7)).ir.find("exchanges") == std::string::npos);
}

TEST_CASE("explain lists what each step exchanges", "[.][exchanges]") {
  const auto explains = [](const auto& program, const std::string& text) {
    const std::string plan = explain(program).ir;
    CAPTURE(plan, text);
    CHECK(plan.find(text) != std::string::npos);
  };
  const Matrix<int> a = some_grid();
  explains(stencil(a, boundary::wrap, [](auto at) { return at(-1, 0) + at(1, 0); }),
           "exchanges " + std::to_string(world().size * 2 * row_bytes) + " bytes of input 0");
  explains(maximum(a), "combines partial results of 4 bytes");
  explains(gather(flatten(a), flatten(some_grid(2)) + 50), "gathers input");
  explains(gather(flatten(a), abs(flatten(some_grid(2))) * 1000 % (grid_cells - 100)), "gathers input");
  const auto reals = cast<double>(a);
  const std::string split = "schedule: ranks: split over " + std::to_string(world().size) + " ranks";
  explains(rfft(reals), split + '\n');
  explains(rfftn(reals), split + ", exchanges each element at most twice");
  explains(rfft(flatten(reals)), "schedule: ranks: gathers its operands");
  explains(matmul(reals, compute(transpose(reals))), split + ", gathers input 1");
  explains(sort(filter(flatten(a), _1 > 0)), "its sizes are found in the run; exchanges each element at most once");
  explains(for_loop(3, a, [](auto i, auto u) { return roll(u, i + 2, Axis{0}); }),
           "exchanges " + std::to_string(world().size * 2 * row_bytes) + " bytes of input 0");
}

}  // namespace
}  // namespace nofib
