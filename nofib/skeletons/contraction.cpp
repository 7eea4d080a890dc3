// The tiled kernel for contractions that BLAS cannot take, against host loops.
#include <accel/einsum.hpp>

#include "support/host_einsum.hpp"
#include "support/nofib.hpp"

namespace nofib {
namespace {

/// The interpreter has no tiles, and would take long at the sizes that get them.
bool has_tiles() { return backend().name() != "interpreter"; }
Int tiled_extent(Int extent) { return has_tiles() ? extent : extent / 16 + 1; }

template <class A>
bool is_tiled(const A& a) {
  return explain(a).ir.find("contraction kernel") != std::string::npos;
}

/// Folds `term(i, j, k)` from the left, for each i and j.
template <class Term, class Op>
auto host_contraction(Int m, Int n, Int length, Term term, Op op) {
  return tabulate(m * n, [&](Int at) {
    auto total = term(at / n, at % n, 0);
    for (Int k = 1; k < length; ++k) total = op(total, term(at / n, at % n, k));
    return total;
  });
}

TEST_CASE("a min-plus product is tiled, at any edge", "[products][contraction]") {
  const auto product = [](auto a, auto b) {
    return generate(std::tuple{a.extent(0), b.extent(1)},
                    [&](auto i, auto j) { return minimum(pick(a, i, Axis{0}) + pick(b, j, Axis{1}))(); });
  };
  const auto compiled = compile(product);
  for (const auto& extents :
       std::vector<std::array<Int, 3>>{{128, 128, 16}, {131, 263, 19}, {17, 1000, 133}, {1030, 16, 17}}) {
    const Int m = tiled_extent(extents[0]), n = tiled_extent(extents[1]), length = extents[2];
    CAPTURE(m, n, length);
    // Positive, so that a zero from beyond an edge would show.
    const auto x = random_between<float>(m * length, 1, 1000, 1), y = random_between<float>(length * n, 1, 1000, 2);
    const auto a = array_of(Shape{m, length}, x), b = array_of(Shape{length, n}, y);
    CHECK(is_tiled(product(use(a), use(b))) == has_tiles());
    const auto term = [&](Int i, Int j, Int k) { return x[i * length + k] + y[k * n + j]; };
    expect_values(compiled(a, b),
                  host_contraction(m, n, length, term, [](float p, float q) { return std::min(p, q); }));
  }
  CHECK_FALSE(
      is_tiled(product(use(small_integers<float>(Shape{4, 64}, 1)), use(small_integers<float>(Shape{64, 5000}, 2)))));
}

TEST_CASE("the largest tiles put each result in its place", "[products][contraction]") {
  // The operands repeat, with periods that no tile has, so the host need not do the whole product.
  constexpr Int length = 19, down = 11, across = 13;
  const auto x = random_between<int>(down * length, -99, 99, 1), y = random_between<int>(length * across, -99, 99, 2);
  const auto term = [&](Int i, Int j, Int k) { return x[i * length + k] ^ y[k * across + j]; };
  const std::vector<int> period = host_contraction(down, across, length, term, std::plus());
  const auto product = [](auto a, auto b) {
    return fold(replicate(a, b.extent(1), Axis{2}) ^ replicate(b, a.extent(0), Axis{0}), 0, _1 + _2, Axis{1});
  };
  for (const auto& [rows, columns, tiles] :
       {std::tuple{380, 380, "128x128"}, {60, 3000, "64x256"}, {3000, 60, "256x64"}, {30, 3000, "32x256"}}) {
    const Int m = tiled_extent(rows), n = tiled_extent(columns);
    const auto a = array_of(Shape{m, length}, tabulate(m * length, [&](Int at) { return x[at % (down * length)]; }));
    const auto b =
        array_of(Shape{length, n}, tabulate(length * n, [&](Int at) { return y[at / n * across + at % n % across]; }));
    const auto result = product(use(a), use(b));
    if (backend().name() == "cuda-emulator") CHECK_THAT(explain(result).ir, ContainsSubstring(tiles));
    const bool is_right =
        values_of(result) == tabulate(m * n, [&](Int at) { return period[at / n % down * across + at % n % across]; });
    CHECK(is_right);
  }
}

TEST_CASE("many blocks share their rows' operands, in each batch", "[products][contraction]") {
  const auto check = []<class T>(T) {
    const Int m = tiled_extent(19), n = tiled_extent(531), length = 150;
    const auto x = random_between<T>(2 * m * length, -99, 99, 1), y = random_between<T>(2 * n * length, -99, 99, 2);
    const Acc<T, 3> a = array_of(Shape{2, m, length}, x), b = array_of(Shape{2, n, length}, y);
    const auto result = generate(Shape{2, m, n}, [&](auto batch, auto i, auto j) {
      return sum(generate(length, [&](auto k) { return cast<int>(a(batch, i, k) ^ b(batch, j, k)); }))();
    });
    CHECK(is_tiled(result) == has_tiles());
    const auto term = [&](Int i, Int j, Int k) {
      return static_cast<Int>(x[i * length + k] ^ y[(i / m * n + j) * length + k]);
    };
    CHECK(bool(values_of(result) == host_contraction(2 * m, n, length, term, std::plus())));
  };
  check(std::int16_t{});
  check(std::int64_t{});
}

TEST_CASE("a loop squares its state by tiles", "[products][contraction]") {
  // The shortest paths along a chain, by doubling.
  const Int n = tiled_extent(128);
  const auto edges =
      generate(Shape{n, n}, [](auto i, auto j) { return select(abs(i - j) <= 1, cast<float>(abs(i - j)), 1000); });
  const auto paths = for_loop(2, run(edges), [](auto, auto d) {
    return minimum(replicate(d, d.extent(1), Axis{2}) + replicate(d, d.extent(0), Axis{0}), Axis{1});
  });
  CHECK(is_tiled(paths) == has_tiles());
  expect_values(paths, tabulate(n * n, [&](Int at) {
                  const Int apart = std::abs(at / n - at % n);
                  return apart <= 4 ? static_cast<float>(apart) : 1000;
                }));
}

TEST_CASE("pairwise distances are one kernel, with what comes before and after", "[products][contraction]") {
  const Int m = tiled_extent(70), n = tiled_extent(250), length = 290;
  const auto x = random_between<double>(m * length, -9, 9, 1), y = random_between<double>(n * length, -9, 9, 2);
  const auto apart =
      replicate(array_of(Shape{m, length}, x) * 2, n, Axis{1}) - replicate(array_of(Shape{n, length}, y), m, Axis{0});
  const auto distances =
      imap(sum(apart * apart, Axis{2}), [](auto d, auto i, auto j) { return select(i == j, -1, sqrt(d)); });
  CHECK(is_tiled(distances) == has_tiles());
  CHECK(explain(distances).skeletons == 1);
  const auto term = [&](Int i, Int j, Int k) { return std::pow(2 * x[i * length + k] - y[j * length + k], 2); };
  const std::vector<double> squares = host_contraction(m, n, length, term, std::plus());
  expect_near(distances, tabulate(m * n, [&](Int at) { return at / n == at % n ? -1 : std::sqrt(squares[at]); }),
              1e-12);
}

TEST_CASE("a tiled fold keeps its order and takes its seed once", "[products][contraction]") {
  const Int m = tiled_extent(130), n = tiled_extent(127), length = 70;
  const auto x = random_elements<Affine>(length * m, 1), y = random_elements<Affine>(length * n, 2);
  const auto a = array_of(Shape{length, m}, x), b = array_of(Shape{length, n}, y);
  const Affine seed{3, 5};
  const auto folded = fold(zip_with(replicate(a, n, Axis{2}), replicate(b, m, Axis{1}), then), seed, then, Axis{0});
  CHECK(is_tiled(folded) == has_tiles());
  const auto term = [&](Int i, Int j, Int k) { return then(x[k * m + i], y[k * n + j]); };
  expect_values(folded,
                mapped(host_contraction(m, n, length, term, then), [&](Affine total) { return then(seed, total); }));
}

TEST_CASE("a convolution with strides and padding is tiled", "[products][contraction]") {
  constexpr Int images = 2, channels = 3, taps = 3, stride = 2;
  const Int filters = tiled_extent(20), height = tiled_extent(19), width = 23;
  const auto x = small_integers<float>(Shape{images, channels, stride * height, stride * width}, 1);
  const auto w = small_integers<float>(Shape{filters, channels, taps, taps}, 2);
  const auto pixel = [&](auto n, auto c, auto i, auto j, auto di, auto dj) {
    return x.read(boundary::constant(0), n, c, stride * i + di - 1, stride * j + dj - 1);
  };
  const auto convolved = generate(Shape{images, filters, height, width}, [&](auto n, auto f, auto i, auto j) {
    return sum(generate(Shape{channels, taps, taps},
                        [&](auto c, auto di, auto dj) { return pixel(n, c, i, j, di, dj) * w(f, c, di, dj); }))();
  });
  const auto patches = generate(Shape{images, channels, height, width, taps, taps}, pixel);
  const std::vector<double> wanted = host_einsum("ncijxy,fcxy->nfij", run(Backend::interpreter(), patches), w);
  for (const Acc<float, 4>& spelling : {convolved, einsum<"ncijxy,fcxy->nfij">(patches, w)}) {
    CHECK(is_tiled(spelling) == has_tiles());
    if (has_tiles()) CHECK(explain(spelling).skeletons == 1);
    expect_near(spelling, wanted, 1e-9);
  }
}

TEST_CASE("packed weights are unpacked within the tiles", "[products][contraction]") {
  const Int outputs = tiled_extent(1030);
  const Acc<uint32_t, 2> words = array_of(Shape{outputs, 3}, random_elements<uint32_t>(outputs * 3));
  const auto weights = generate(Shape{outputs, 24},
                                [&](auto i, auto k) { return cast<float>(words(i, k / 8) >> 4 * (k % 8) & 15) - 8; });
  const auto x = small_integers<float>(Shape{16, 24}, 1);
  const auto product = einsum<"bk,nk->bn">(x, weights);
  CHECK(is_tiled(product) == has_tiles());
  CHECK(explain(product).skeletons == 1);
  expect_near(product, host_einsum("bk,nk->bn", x, run(Backend::interpreter(), weights)), 1e-9);
}

TEST_CASE("a batch is tiled wherever its axis lies, for integers and 16-bit floats too", "[products][contraction]") {
  const Int m = tiled_extent(75), n = tiled_extent(77);
  const auto a = small_integers<int>(Shape{m, 18, 3}, 1), b = small_integers<int>(Shape{3, n, 18}, 2);
  CHECK(is_tiled(einsum<"ikb,bjk->jib">(a, b)) == has_tiles());
  expect_near(einsum<"ikb,bjk->jib">(a, b), host_einsum("ikb,bjk->jib", a, b), 1e-9);
  const auto q = small_integers<Half>(Shape{3, m, 18}, 3), k = small_integers<Half>(Shape{3, n, 18}, 4);
  CHECK(is_tiled(matmul(q, transpose(k))) == backend().name().ends_with("cpu"));
  expect_near(matmul(q, transpose(k)), host_einsum("bik,bjk->bij", q, k), 1e-9);
}

TEST_CASE("a tiled sum does not lose small terms", "[products][contraction][accuracy]") {
  if (!has_tiles()) {
    WARN("Skipped: the interpreter has no tiles");
    return;
  }
  // One after another, each 1 would be rounded away.
  constexpr Int length = 600;
  const auto a = compute(generate(Shape{128, length}, [](auto, auto k) { return select(k == 0, 0x1p24F, 1.0F); }));
  const auto b = compute(fill(Shape{128, length}, 2.0F));
  const auto totals = sum(max(replicate(a, 128, Axis{1}), replicate(b, 128, Axis{0}) - 1), Axis{2});
  CHECK(is_tiled(totals));
  CHECK(run(minimum(totals)).value() >= 0x1p24F + length - 256);
}

TEST_CASE("a tiled operand reports its faults, and a guarded one has none", "[products][contraction][errors]") {
  const Int side = tiled_extent(128);
  const auto table = small_integers<int>(Shape{5, 16}, 1), b = small_integers<int>(Shape{16, side}, 2);
  std::vector<int> rows(side, 4);
  rows.back() = 5;
  const Vector<int> chosen(rows);
  const auto product = [&](auto guard) {
    return generate(Shape{side, side}, [&](auto i, auto j) {
      return sum(generate(16, [&](auto k) { return guard(j > i, table(chosen(i), k) * b(k, j)); }))();
    });
  };
  const auto unguarded = product([](auto, auto term) { return term; });
  CHECK(is_tiled(unguarded) == has_tiles());
  expect_error<IndexError>([&] { run(unguarded); }, {"(5, ", "(5, 16)"});
  const auto x = table.to_vector(), y = b.to_vector();
  const auto term = [&](Int i, Int j, Int k) { return j > i ? Int{x[4 * 16 + k]} * y[k * side + j] : 0; };
  expect_values(product([](auto holds, auto value) { return select(holds, value, 0); }),
                host_contraction(side, side, 16, term, std::plus()));
}

}  // namespace
}  // namespace nofib
