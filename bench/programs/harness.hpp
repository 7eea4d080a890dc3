// How a whole program is sized, timed and checksummed. A process runs one program, on the preferred backend.
#pragma once

#include <accel/accel.hpp>

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "../checksum.hpp"

namespace bench::programs {

enum class Size { gpu, cpu, tiny };

struct Request {
  std::string name;
  Size size = Size::gpu;
  bool checksum_only = false;
  bool take_turns = false;
  bool profile = false;
};

struct Program {
  /// "workload" for the spelling that came naturally, or "workload/other".
  /// One that ends in "fast_math" or "unchecked" runs with that option.
  std::string name;
  std::function<void()> run;
};

using Programs = std::vector<Program>;

Programs contraction_programs();
Programs deepbench_programs();
Programs difference_programs();
Programs component_programs();
Programs factorisation_programs();
Programs fluid_programs();
Programs gradbench_programs();
Programs gradient_programs();
Programs graph_programs();
Programs learning_programs();
Programs linalg_programs();
Programs pair_programs();
Programs particle_programs();
Programs product_programs();
Programs recurrence_programs();
Programs selection_programs();
Programs short_spelling_programs();
Programs solver_programs();
Programs table_programs();

/// Runs `program`, whose calls of the functions below follow `request`.
void run_program(const Program& program, const Request& request);

enum class Wanted { results, value, gradient };

/// What the name of the running program asks of one that has a gradient.
Wanted wants();
accel::Int sized(accel::Int gpu, accel::Int cpu, accel::Int tiny);
accel::Backend backend_with_options();

/// The checksum of the array's first field.
template <class T, std::size_t N>
double first_checksum(const accel::Array<T, N>& a) {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return first_checksum(accel::run(accel::map(a, [](auto x) { return get<0>(x); })));
  } else if constexpr (!std::is_integral_v<T>) {
    return checksum(accel::Backend::preferred(), wants() == Wanted::gradient ? accel::run(abs(a)) : a);
  } else {
    return checksum(accel::Backend::preferred(), a);
  }
}

/// That of the first array in a tuple or a vector.
template <class Results>
double first_checksum(const Results& results) {
  if constexpr (requires { results.front(); }) {
    return first_checksum(results.front());
  } else {
    return first_checksum(std::get<0>(results));
  }
}

template <class Results>
void wait_for_all(const Results& results) {
  if constexpr (requires { results.wait(); }) {
    results.wait();
  } else if constexpr (requires { results.front(); }) {
    for (const auto& result : results) wait_for_all(result);
  } else {
    std::apply([](const auto&... result) { (wait_for_all(result), ...); }, results);
  }
}

/// `batch(n)` queues n calls and waits for the last, and `total()` gives the checksum of one call.
void measure_batches(const std::function<void(int)>& batch, const std::function<double()>& total);

/// `call` enqueues the whole program and returns its pending results.
template <class Call>
void measure_call(Call call) {
  const auto batch = [&](int calls) {
    for (int k = 1; k < calls; ++k) (void)call();
    wait_for_all(call());
  };
  measure_batches(batch, [&] { return first_checksum(call()); });
}

template <class F, class... Input>
void measure(F f, const Input&... inputs) {
  const auto compiled = accel::compile(backend_with_options(), f);
  measure_call([&] { return compiled.enqueue(inputs...); });
}

}  // namespace bench::programs
