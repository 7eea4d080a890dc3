// Dense linear algebra where a library is missing or wrong, and what we declare of cuSOLVER against its header.
#include <accel/accel.hpp>
#include <accel/linalg.hpp>

#include <cstring>
#include <numeric>

#include "cpu/linalg.hpp"
#include "cuda/cusolver.hpp"
#include "interpreter/linalg.hpp"
#include "runtime/call_record.hpp"
#include "unit/handwritten.hpp"
#include "unit/has_cpu.hpp"

#if __has_include(<cusolverDn.h>) && __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#include <cusolverDn.h>
#define ACCEL_HAS_CUSOLVER_HEADER
#endif

namespace nofib::linalg_libraries {
namespace {

using namespace accel;
using interpreter::Dense;
using ir::LinalgRoutine;

std::vector<double> uneven_numbers(Int count) {
  return run(Backend::interpreter(), random_uniform<double>(count, 3)).to_vector();
}

Dense dense_of(const std::vector<double>& values, Int rows, Int columns) {
  return Dense::of(rows, columns, [&](Int i, Int j) { return values.at(i * columns + j); });
}

}  // namespace

TEST_CASE("the CPU does linear algebra without LAPACK", "[linalg]") {
  if (!has_cpu()) return;
  constexpr Int m = 40, n = 34;
  runtime::Counters counters;
  cpu::Linalg linalg(counters);
  cpu::Execution execution(cpu::Team(0), 1, runtime::allocate_host);
  const std::vector<double> a = uneven_numbers(m * n);
  std::vector<double> u(m * n), s(n), vh(n * n);
  linalg.run({{1, m, n, 1}, LinalgRoutine::svd, ir::Type::f64, a.data(), nullptr, {u.data(), s.data(), vh.data()}},
             execution, cpu::Libraries::none);
  const interpreter::LinalgProblem problem(LinalgRoutine::svd, ir::Type::f64, dense_of(a, m, n), {});
  CHECK(problem.flaw_of({dense_of(u, m, n), dense_of(s, n, 1), dense_of(vh, n, n)}) == nullptr);
}

// The emulator's memory ends at a guard page.
TEST_CASE("LAPACK stays within the memory that it is given", "[linalg]") {
  if (!has_cpu()) return;
  constexpr Int m = 25, n = 18;
  const auto gpu = emulated_gpu();
  runtime::Counters counters;
  cpu::Linalg linalg(counters);
  cpu::Execution execution(cpu::Team(1), 1, allocator_of(*gpu));
  std::vector<std::complex<float>> a, u(m * n), vh(n * n);
  for (const double turn : uneven_numbers(m * n)) a.push_back(std::polar(1.0F, static_cast<float>(6 * turn)));
  std::vector<float> s(n);
  linalg.run({{1, m, n, 1}, LinalgRoutine::svd, ir::Type::c64, a.data(), nullptr, {u.data(), s.data(), vh.data()}},
             execution, cpu::Libraries::where_installed);
  CHECK(std::inner_product(s.begin(), s.end(), s.begin(), 0.0) == Approx(m * n));
}

TEST_CASE("the defining equations notice any number that is wrong", "[linalg][check]") {
  constexpr Int n = 3;
  Dense a = dense_of(uneven_numbers(n * n), n, n);
  for (Int k = 0; k < n; ++k) a(k, k) += 2;
  for (int number = 0; number <= static_cast<int>(LinalgRoutine::svd); ++number) {
    const auto routine = static_cast<LinalgRoutine>(number);
    CAPTURE(ir::signature_of(routine).name);
    const interpreter::LinalgProblem problem(routine, ir::Type::f64, a,
                                             ir::signature_of(routine).has_sides ? corner(a, n, 2) : Dense());
    std::vector<Dense> results = problem.results();
    CHECK(problem.flaw_of(results) == nullptr);
    for (Dense& result : results) {
      for (interpreter::Wide& x : result.elements) {
        const interpreter::Wide right = x;
        for (const long double error : {1e-10L, std::numeric_limits<long double>::quiet_NaN()}) {
          x = right + error;
          CHECK(problem.flaw_of(results) != nullptr);
        }
        x = right;
      }
    }
  }
}

TEST_CASE("check goes on with a backend's signs, and refuses its wrong results", "[linalg][check]") {
  const Matrix<double> a(Shape{2, 2}, {2, 0, 0, 3});
  const auto vectors = std::get<1>(linalg::eigh(a));
  const runtime::CallRecord record;
  (void)run(Backend::named("cuda-emulator"), vectors);
  REQUIRE(record.entries().size() == 1);
  const auto interpreted_after = [&](double first) {
    std::memcpy(const_cast<std::byte*>(record.entries()[0].outputs[1].data()), &first, sizeof first);
    return run(Backend::interpreter(), vectors).to_vector();
  };
  CHECK(interpreted_after(-1) == std::vector<double>{-1, 0, 0, 1});
  CHECK_THROWS_WITH(interpreted_after(0.5), ContainsSubstring("eigh is wrong") && ContainsSubstring("orthonormal"));
}

TEST_CASE("a GPU gives small matrices and large batches to its threads", "[linalg]") {
  using enum cuda::DenseSchedule::Way;
  const auto chosen = [](Int batch, Int n, Int sides = 1) {
    return cuda::choose_dense({batch, n, n, sides}, ir::Type::c128, 2 * n * n);
  };
  CHECK(chosen(1, 8).way == registers);
  CHECK(chosen(1'000'000, 8).threads == 32);
  CHECK(chosen(1'000'000, 3).threads == 128);
  CHECK(chosen(1, 3, 1'000'000).way == library);
  CHECK(chosen(2, 32).way == library);
  CHECK(chosen(1'000'000, 2048).way == library);
  const cuda::DenseSchedule many = chosen(1'000'000, 32);
  CHECK(many.way == scratch);
  CHECK(many.blocks * many.threads * 2 * 32 * 32 * 16 <= 256 << 20);
}

// application/missing runs this with the library out of sight.
TEST_CASE("a missing cuSOLVER says what to install", "[.][hidden libraries]") {
  const auto gpu = emulated_gpu();
  const cuda::Context::Scope scope(gpu->context());
  const auto solver = cuda::make_cusolver(gpu->context(), gpu->memory());
  const runtime::Allocator scratch = allocator_of(*gpu);
  CHECK_THROWS_WITH(solver->potrf({"cholesky", ir::Type::f32, scratch, nullptr}, {nullptr, 2, 2, 2}),
                    ContainsSubstring("install the toolkit's libcusolver"));
  CHECK_THAT(solver->description(), ContainsSubstring("only for small matrices"));
}

#ifdef ACCEL_HAS_CUSOLVER_HEADER
namespace {

template <class Ours, class Theirs>
constexpr bool is_passed_alike =
    sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
    (std::is_same_v<Ours, int*> == std::is_same_v<Theirs, int*>);

template <class... Ours, class Status, class... Theirs>
constexpr bool is_declared_alike(int (*)(Ours...), Status (*)(Theirs...)) {
  return (is_passed_alike<Ours, Theirs> && ...);
}

}  // namespace

TEST_CASE("cuSOLVER's and cuBLAS's functions and numbers are declared as in their headers", "[linalg]") {
#define CHECK_TYPES(ours, prefix, real, complex)                   \
  CHECK(is_declared_alike(ours, decltype(&prefix##S##real){}));    \
  CHECK(is_declared_alike(ours, decltype(&prefix##D##real){}));    \
  CHECK(is_declared_alike(ours, decltype(&prefix##C##complex){})); \
  CHECK(is_declared_alike(ours, decltype(&prefix##Z##complex){}));
#define CHECK_SOLVER(name, real, complex, ...) CHECK_TYPES(cuda::CusolverFunctions{}.name, cusolverDn, real, complex)
#define CHECK_BLAS(name, real, complex, ...) CHECK_TYPES(cuda::TriangularFunctions{}.name, cublas, real, complex)
  ACCEL_CUSOLVER_FUNCTIONS(CHECK_SOLVER)
  ACCEL_CUBLAS_TRIANGULAR_FUNCTIONS(CHECK_BLAS)

  namespace flag = cuda::solver_flag;
  CHECK(std::array{flag::lower, flag::upper, flag::left, flag::right, flag::plain, flag::transposed, flag::adjoint,
                   flag::not_unit, flag::unit, flag::with_vectors, flag::cusolver_out_of_memory,
                   flag::cublas_out_of_memory} ==
        std::array<int, 12>{CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT,
                            CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT,
                            CUSOLVER_EIG_MODE_VECTOR, CUSOLVER_STATUS_ALLOC_FAILED, CUBLAS_STATUS_ALLOC_FAILED});
}
#endif

}  // namespace nofib::linalg_libraries
