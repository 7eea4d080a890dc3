// What the manual promises of derivatives: ties, guards, faults, bundles, rules of one's own, and errors.
#include "derivatives/steps.hpp"

namespace nofib::derivatives {
struct Model {
  Vector<double> weights;
  Scalar<int> round;
  std::vector<Vector<float>> layers;
};
struct Body {
  double mass;
  int moons;
};
}  // namespace nofib::derivatives
ACCEL_BUNDLE(nofib::derivatives::Model, weights, round, layers);
ACCEL_RECORD(nofib::derivatives::Body, mass, moons);

namespace nofib::derivatives {
namespace {

using Loss = std::function<Acc<double, 0>(Reals)>;

ACCEL_FUNCTION(double, opaque_cube, (double x), { return x * x * x; });

const Vector<double> rising{1, 2, 3};

/// In both modes. Forward mode gives one element at a time.
void expect_gradient(const Vector<double>& x, const Loss& f, const std::vector<double>& wanted,
                     const Where& where = Where::current()) {
  expect_near(grad(x, f), wanted, 1e-12, where);
  for (Int k = 0; k != x.size(); ++k) {
    const auto along = std::get<1>(jvp(x, cast<double>(iota(x.size()) == k), f));
    expect_near(run(Backend::interpreter(), along), {wanted[k]}, 1e-12, where);
  }
}

void expect_refusal(const Loss& f, std::string_view mention, const Where& where = Where::current()) {
  expect_error<ProgramError>([&] { grad(rising, f); }, {mention, "meaning.cpp"}, where);
  expect_error<ProgramError>([&] { jvp(rising, rising, f); }, {mention, "meaning.cpp"}, where);
}

Reals doubled_on_host(const Reals& a) {
  return host_call<double>(a.shape(), a, [](View<double, 1> out, View<const double, 1> in) {
    for (Int k = 0; k < in.shape[0]; ++k) out.data[k] = 2 * in.data[k];
  });
}

Real own_cosine(const Real& x);
// NOLINTBEGIN(misc-no-recursion): each rule is traced for one order less
Real own_sine(const Real& x) {
  return custom_jvp(
      x, [](const Real& t) { return sin(t); },
      [](const Real& t, const Real&, const Real& dt) { return own_cosine(t) * dt; });
}
Real own_cosine(const Real& x) {
  return custom_jvp(
      x, [](const Real& t) { return cos(t); },
      [](const Real& t, const Real&, const Real& dt) { return -own_sine(t) * dt; });
}
// NOLINTEND(misc-no-recursion)

}  // namespace

TEST_CASE("products with zeros have their derivatives", "[derivatives]") {
  expect_gradient({0, 2, 3}, [](const Reals& a) { return product(a); }, {6, 0, 0});
  expect_gradient({0, 2, 3}, [](const Reals& a) { return sum(scan(a, _1 * _2)); }, {9, 0, 0});
  expect_gradient(
      {2, 2, 2},
      [](const Reals& a) { return unit(for_loop(a.size(), 1.0, [&](Position k, Real p) { return p * a(k); })); },
      {4, 4, 4});
  expect_gradient({0, 2, 3}, [](const Reals& a) { return sum(scatter(a, fill(1, 1.0), fill(3, 0), _1 * _2)); },
                  {6, 0, 0});
}

TEST_CASE("a tie goes to the first, and an overwrite to its winner", "[derivatives]") {
  const Vector<double> equal{4, 4, 4};
  expect_gradient(equal, [](const Reals& a) { return maximum(a); }, {1, 0, 0});
  expect_gradient(equal, [](const Reals& a) { return fold1(a, min(_2, _1)); }, {1, 0, 0});
  expect_gradient(equal, [](const Reals& a) { return fold(drop(a, 1), a(0), max(_1, _2)); }, {1, 0, 0});
  expect_gradient(equal, [](const Reals& a) { return sum(scan(a, max(_1, _2), from_right)); }, {1, 1, 1});
  expect_gradient(equal, [](const Reals& a) { return sum(scatter(a, fill(1, 0.0), fill(3, 0), max(_1, _2))); },
                  {1, 0, 0});
  expect_gradient(equal, [](const Reals& a) { return sum(maximum(a, segments(Vector<int>{1, 2}))); }, {1, 1, 0});

  const Vector<double> many = run(cast<double>(iota(5000)));
  const auto [winner, gradient] =
      run(value_and_grad(many, [](const Reals& a) { return sum(scatter(a, fill(1, 0.0), fill(5000, 0))); }));
  expect_values(gradient, values_of(cast<double>(many == winner.value())));
}

TEST_CASE("boundaries, transforms and singular matrices have their derivatives", "[derivatives]") {
  const Vector<double> four{1, 2, 3, 4};
  const auto slopes = [](boundary::Rule rule) {
    return [=](const Reals& a) { return sum(stencil(a, rule, [](auto at) { return at(1) - at(-1); })); };
  };
  expect_gradient(four, slopes(boundary::clamp), {-2, 0, 0, 2});
  expect_gradient(four, slopes(boundary::mirror), {-1, -1, 1, 1});
  expect_gradient(four, [](const Reals& a) { return sum(real(rfft(a))); }, {3, 0, 1, 0});
  const Loss determinant = [](const Reals& a) { return linalg::det(reshape(a, Shape{2, 2})); };
  expect_gradient({1, 2, 2, 4}, determinant, {4, -2, -2, 1});
  const auto of_order_three = [](const Reals& a) { return linalg::det(reshape(a, Shape{3, 3})); };
  expect_near(grad(Vector<double>{1, 2, 3, 2, 4, 6, 3, 6, 9}, of_order_three), std::vector<double>(9), 1e-12);
  const Vector<double> none{0, 0, 0, 0};
  expect_near(std::get<1>(jvp(none, four, [&](const Reals& a) { return grad(a, determinant); })), {4, -3, -2, 1}, 1e-9);
  // Two of its singular values are equal.
  const auto length = [](const Reals& a) {
    const Reals s = std::get<1>(linalg::svd(eye<double>(4) * replicate(a, 4, Axis{0})));
    return sqrt(dot(s, s));
  };
  const double r = 1 / std::sqrt(15.0);
  expect_gradient({1, 1, 2, 3}, length, {r, r, 2 * r, 3 * r});
}

TEST_CASE("a derivative needs no array that has been overwritten", "[derivatives]") {
  const auto squares = compile([](const Reals& a) {
    return value_and_grad(a, [](const Reals& b) {
      return sum(for_loop(1, b, [](auto, const Reals& s) { return update(s, 0, s * s); }));
    });
  });
  Vector<double> x{3};
  expect_values<double>(std::get<1>(squares(give_up(x))), {6});
}

TEST_CASE("a derivative fails where the program does, and nowhere else", "[derivatives]") {
  const Vector<int> places{2, 7, 0};
  const Loss masked = [&](const Reals& a) { return sum(select(places < 3, gather(a, places) * a * mean(a), 0.0)); };
  expect_gradient(rising, masked, {14, 2, 6});
  const Loss endless = [](const Reals& a) {
    return sum(select(a > 1, map(a, [](const Real& x) { return while_loop(x, _1 < 10, _1 * _1); }), 0.0));
  };
  expect_gradient(rising, endless, {0, 32, 108});
  expect_gradient(rising, [&](const Reals& a) { return sum(if_else(sum(a) < 0, gather(a * a, places), a * a)); },
                  {2, 4, 6});

  const auto expect_fault = [](const Loss& f, const Where& where = Where::current()) {
    expect_error<IndexError>([&] { run(grad(rising, f)); }, {"outside"}, where);
    expect_error<IndexError>([&] { run(std::get<1>(jvp(rising, rising, f))); }, {"outside"}, where);
  };
  expect_fault([&](const Reals& a) { return sum(gather(a, places)); });
  expect_fault([](const Reals& a) { return sum(generate(3, [&](Position i) { return a(i + 1); })); });
  expect_error<ShapeError>([] { run(grad(rising, [](const Reals& a) { return sum(a + fill(2, 1.0)); })); });
  expect_error<ShapeError>(
      [] { run(grad(rising, [](const Reals& a) { return sum(sum(a, segment_offsets(Vector<int>{0, 5}))); })); });
  expect_error<ShapeError>([] { run(jvp(rising, fill(2, 1.0), [](const Reals& a) { return a; })); },
                           {"jvp", "(2)", "(3)"});
  expect_error<ArithmeticError>(
      [] { run(grad(fill(Shape{2, 2}, 1.0), [](const Plane& a) { return sum(linalg::inverse(a)); })); }, {"singular"});
  expect_error<ArithmeticError>([] {
    run(backend().with({.trap_nans = true}), grad(fill(2, 0.0), [](const Reals& a) { return sqrt(dot(a, a)); }));
  });
}

TEST_CASE("derivatives have the types and shapes of bundles and records", "[derivatives]") {
  const Model model{rising, Scalar<int>(7), {Vector<float>{1, 2}, Vector<float>()}};
  const auto loss = [](const Lazy<Model>& m) {
    return (dot(m.weights, m.weights) * cast<double>(m.round)) + cast<double>(product(m.layers[0]) + sum(m.layers[1]));
  };
  const Model gradient = run(grad(model, loss));
  expect_values<double>(gradient.weights, {14, 28, 42});
  CHECK(gradient.round.value() == 0);
  expect_values<float>(gradient.layers[0], {2, 1});
  CHECK(gradient.layers[1].size() == 0);
  expect_error<ShapeError>([&] { jvp(model, Model{rising, Scalar<int>(0), {}}, loss); }, {"length"});

  const Body pulled =
      run(unit(grad(Body{3, 2}, [](const Exp<Body>& b) { return b.mass * b.mass * cast<double>(b.moons); }))).value();
  CHECK((pulled.mass == 12 && pulled.moons == 0));
  // What the function captures is constant, even if it is the point itself.
  expect_values<double>(grad(rising, [](const Reals& a) { return dot(a, rising) + sum(a * stop_gradient(a)); }),
                        {2, 4, 6});
  expect_values<double>(std::get<1>(vjp(2.0, rising, [](const Real& t) { return t * t * rising; })) + fill(1, 0.0),
                        {56});
}

TEST_CASE("a Jacobian has the axes of the result and then those of the point", "[derivatives]") {
  expect_array<double>(jacobian(rising, [](const Reals& a) { return take(a, 2) * drop(a, 1); }), Shape{2, 3},
                       {2, 1, 0, 0, 3, 2});
  expect_array<double>(jacobian(Vector<double>{1, 2}, [](const Reals& a) { return outer(a, a); }), Shape{2, 2, 2},
                       {2, 0, 2, 1, 2, 1, 0, 4});
  const auto hessian =
      jacobian(rising, [](const Reals& a) { return grad(a, [](const Reals& b) { return product(b); }); });
  expect_values<double>(hessian, {0, 3, 2, 3, 0, 1, 2, 1, 0});
}

TEST_CASE("custom rules serve to any order", "[derivatives]") {
  const auto slope = [](const std::function<Real(Real)>& f) { return [f](const Real& t) { return grad(t, f); }; };
  const auto tangent = [](const std::function<Real(Real)>& f) {
    return [f](const Real& t) { return get<1>(jvp(t, 1.0, f)); };
  };
  expect_near(map(rising, slope(tangent(slope(own_sine)))), values_of(-cos(rising)), 1e-12);

  const auto cube = [](const Real& x) {
    return custom_jvp(x, opaque_cube, [](const Real& t, const Real&, const Real& dt) { return 3 * t * t * dt; });
  };
  expect_gradient(
      rising,
      [&](const Reals& a) {
        return sum(map(a, [&](const Real& x) { return for_loop(1, x, [&](auto, const Real& s) { return cube(s); }); }));
      },
      {3, 12, 27});
  const auto clipped = [](const Real& x) {
    return custom_vjp(x, _1, [](const Real&, const Real&, const Real& dy) { return min(dy, 5.0); });
  };
  const auto twice = [&](const Real& x) { return for_loop(2, x, [&](auto, const Real& s) { return clipped(s) * 4; }); };
  expect_values<double>(grad(rising, [&](const Reals& a) { return sum(map(a, twice)); }), {5, 5, 5});

  // A rule is only run, so it too may be the user's own code.
  const auto rule = [](const Reals&, const Reals&, const Reals& change) { return doubled_on_host(change); };
  const auto in_rounds = [&](const Reals& a) {
    return sum(for_loop(2, a, [&](auto, const Reals& s) { return custom_vjp(s, doubled_on_host, rule); }));
  };
  expect_values<double>(grad(rising, in_rounds), {4, 4, 4});
  expect_values<double>(
      std::get<1>(jvp(rising, rising, [&](const Reals& a) { return custom_jvp(a, doubled_on_host, rule); })),
      {2, 4, 6});
}

TEST_CASE("a check in work with no elements fails no derivative", "[derivatives]") {
  const Vector<double> x{1, 2, 3};
  const auto far = [](Int fewer) {
    return [=](auto a) { return sum(generate(a.size() - fewer, [&](auto i) { return a(7) * a(i); })); };
  };
  expect_values<double>(grad(x, far(3)), {0, 0, 0});
  expect_error<IndexError>([&] { run(grad(x, far(2))); });
  expect_values<double>(grad(Vector<double>(), [](auto a) { return sum(sin(pad(a, 0, boundary::clamp))); }), {});
}

TEST_CASE("a missing rule is an error with its line", "[derivatives]") {
  expect_refusal([](const Reals& a) { return sum(doubled_on_host(a)); }, "host_call");
  expect_refusal([](const Reals& a) { return sum(map(a, opaque_cube)); }, "opaque_cube");
  expect_refusal([](const Reals& a) { return sum(std::get<1>(linalg::qr(outer(a, a)))); }, "qr");
  expect_refusal([](const Reals& a) { return sum(std::get<0>(linalg::svd(outer(a, a)))); }, "vectors");
  const auto same = [](const Reals&, const Reals&, const Reals& change) { return change; };
  expect_refusal([&](const Reals& a) { return sum(custom_jvp(a, [&](const Reals& b) { return a * b; }, same)); },
                 "captures");
  expect_error<ProgramError>(
      [&] {
        jvp(rising, rising, [&](const Reals& a) { return custom_vjp(a, [](const Reals& b) { return b; }, same); });
      },
      {"custom_vjp", "reverse"});
  // No derivative flows through these.
  expect_gradient(
      rising,
      [](const Reals& a) { return sum(select(map(a, opaque_cube) > 2, a, 0.0) * doubled_on_host(stop_gradient(a))); },
      {0, 4, 6});
}

TEST_CASE("a tap sees each round once under a gradient", "[derivatives]") {
  std::vector<double> seen;
  const auto step = [&](auto, const Reals& s) {
    return sin(tap(s, [&](const Vector<double>& v) { seen.push_back(v.at(0)); }));
  };
  run(value_and_grad(rising, [&](const Reals& a) { return sum(for_loop(6, a, step)); }));
  REQUIRE(seen.size() == 6);
  CHECK(std::ranges::is_sorted(seen, std::greater{}));
}

}  // namespace nofib::derivatives
