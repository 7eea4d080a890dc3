// The emulator catches the mistakes that it is there to catch.
#include <algorithm>
#include <numeric>

#include "unit/handwritten.hpp"

using namespace accel::cuda;
using namespace nofib;

namespace {

std::vector<int> emulate(const std::string& body, Grid grid, std::size_t count, accel::ir::Bits scalar = 0) {
  return Handwritten(emulated_gpu(), body, grid).run(count, {scalar}).values;
}

}  // namespace

TEST_CASE("the emulator refuses a call with no current context") {
  const auto gpu = emulated_gpu();
  const Context& context = gpu->context();
  CHECK(context.driver().stream_synchronize(context.stream()) == Status::invalid_context);
  const Context::Scope scope(context);
  CHECK(context.driver().stream_synchronize(context.stream()) == Status::success);
}

TEST_CASE("the emulator catches an overrun") {
  const Handwritten write(emulated_gpu(), "a.out0[a.s0] = 1;", {1, 1});
  CHECK(write.run(100, {99}).values[99] == 1);
  for (const Int index : {100, 111, 112, 5000, -1, -5000}) {
    CAPTURE(index);
    CHECK_THROWS_WITH(write.run(100, {static_cast<accel::ir::Bits>(index)}),
                      ContainsSubstring("overrun") && ContainsSubstring("accel_probe"));
  }
  CHECK_THROWS_WITH(emulate("a.out0[0] = a.out0[16];", {1, 1}, 16), ContainsSubstring("overrun"));
  CHECK_THROWS_WITH(emulate("ACCEL_SHARED(s, int[32]); s[t] = 1;", {1, 33}, 1), ContainsSubstring("shared memory"));
  CHECK_THROWS_WITH(emulate("dynamic_shared()[t] = 1;", {1, 33, 32}, 1), ContainsSubstring("shared memory"));
}

TEST_CASE("the emulator exposes a missing barrier") {
  const std::string reverse = "ACCEL_SHARED(s, int[64]); s[t] = t; if (a.s0) sync_block(); a.out0[t] = s[63 - t];";
  std::vector<int> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0);
  CHECK(emulate(reverse, {1, 64}, 64, 1) == expected);
  CHECK(emulate(reverse, {1, 64}, 64, 0) != expected);
}

TEST_CASE("the emulator catches a misaligned vector access") {
  const std::string load = "load_aligned(reinterpret_cast<const u128*>(a.out0 + a.s0));";
  CHECK_NOTHROW(emulate(load, {1, 1}, 16, 4));
  CHECK_THROWS_WITH(emulate(load, {1, 1}, 16, 1), ContainsSubstring("misaligned"));
}

TEST_CASE("the emulator reports a deadlock") {
  CHECK_THROWS_WITH(emulate("if (t == 0) sync_block(); else shuffle(t, 0);", {1, 32}, 1),
                    ContainsSubstring("deadlock"));
}

TEST_CASE("the emulator refuses a launch over the limits") {
  CHECK_THROWS_WITH(emulate("", {1, 512}, 1), ContainsSubstring("launch bounds"));
  CHECK_THROWS_WITH(emulate("", {1, 32, 200'000}, 1), ContainsSubstring("shared memory"));
  CHECK_THROWS_WITH(emulate("", {1, 32, 0, 70'000}, 1), ContainsSubstring("bad grid"));
  CHECK_THROWS_WITH(emulate("ACCEL_SHARED(s, int[20000]);", {1, 32}, 1), ContainsSubstring("too much shared memory"));
}

TEST_CASE("the emulator poisons fresh and reused memory") {
  const auto gpu = emulated_gpu();
  const std::vector<unsigned char> poison(32, poison_byte);
  CHECK(from_gpu<unsigned char>(*gpu, gpu->allocate(32)) == poison);
  to_gpu(*gpu, std::vector<unsigned char>(32, 1));
  CHECK(from_gpu<unsigned char>(*gpu, gpu->allocate(32)) == poison);
}

TEST_CASE("the emulator starts every block once, out of order") {
  std::vector<int> order = emulate("a.out0[atomic_increment(counters, 99)] = block_index();", {100, 1}, 100);
  CHECK_FALSE(std::is_sorted(order.begin(), order.end()));
  std::sort(order.begin(), order.end());
  std::vector<int> all(100);
  std::iota(all.begin(), all.end(), 0);
  CHECK(order == all);
}
