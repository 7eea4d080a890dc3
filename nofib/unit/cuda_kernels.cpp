// Hand-written kernels mean the same on the emulator and, where there is one, on a GPU.
#include <numeric>
#include <thread>

#include "unit/handwritten.hpp"

using namespace accel::cuda;
using namespace nofib;

TEST_CASE("warp operations and barriers follow CUDA's rules") {
  const std::string body = R"(
    int* out = a.out0 + 8 * t;
    out[0] = int(shuffle_up(i64(t) << 33, 3) >> 33);
    out[1] = shuffle_down(t, 5);
    out[2] = shuffle_xor(t, 9);
    out[3] = shuffle(t, 35);
    out[4] = ballot(t % 3 == 0);
    out[5] = match_any(u32(t % 2));
    out[6] = sync_block_count(t < 40);
    out[7] = t % 32 < 4 ? ballot(true, 0xf) : last_lane(ballot(t % 32 < 9, ~0xfu));)";
  std::vector<int> expected;
  for (int t = 0; t < 64; ++t) {
    const int lane = t % 32;
    expected.insert(expected.end(), {lane < 3 ? t : t - 3, lane > 26 ? t : t + 5, t ^ 9, t - lane + 3,
                                     t < 32 ? 0x49249249 : static_cast<int>(0x92492492),
                                     t % 2 == 0 ? 0x55555555 : static_cast<int>(0xaaaaaaaa), 40, lane < 4 ? 15 : 8});
  }
  for (const auto& gpu : all_gpus()) CHECK(Handwritten(gpu, body, {1, 64}).run(expected.size()).values == expected);
}

TEST_CASE("blocks that take tickets can wait for each other, and leave the counters zero") {
  const std::string chain = R"(
    if (t != 0) return;
    const u32 ticket = atomic_increment(counters, 49);
    while (load_acquire(counters + 1) != ticket) spin_pause();
    a.out0[ticket] = ticket == 0 ? 0 : load_volatile(a.out0 + ticket - 1) + 1;
    store_release(counters + 1, (ticket + 1) % 50);)";
  std::vector<int> expected(50);
  std::iota(expected.begin(), expected.end(), 0);
  for (const auto& gpu : all_gpus()) {
    const Handwritten kernel(gpu, chain, {50, 32});
    CHECK(kernel.run(50).values == expected);
    CHECK(kernel.run(50).values == expected);
  }
}

TEST_CASE("a kernel can have more shared memory than the default") {
  const std::string body = R"(
    int* words = reinterpret_cast<int*>(dynamic_shared());
    words[19999 - t] = t;
    sync_block();
    a.out0[t] = words[19998 + t];)";
  for (const auto& gpu : all_gpus()) CHECK(Handwritten(gpu, body, {1, 2, 80'000}).run(2).values == std::vector{1, 0});
}

TEST_CASE("parameters beyond the launch limit reach the kernel") {
  std::vector<accel::ir::Bits> scalars(5000);
  std::iota(scalars.begin(), scalars.end(), 10);
  for (const auto& gpu : all_gpus()) {
    const Handwritten kernel(gpu, "a.out0[0] = a.s0; a.out0[1] = a.s4999;", {1, 1}, scalars.size());
    CHECK(kernel.run(2, scalars).values == std::vector{10, 5009});
  }
}

TEST_CASE("a fault reaches only its own run") {
  const std::string body = "const i64 values[] = {a.s0, -a.s0}; if (a.s0 != 0) publish_fault(sink, 3, values);";
  for (const auto& gpu : all_gpus()) {
    const Handwritten kernel(gpu, body, {4, 64});
    const auto fault = kernel.run(1, {42}).fault;
    REQUIRE(fault);
    CHECK(std::tuple(fault->launch, fault->site, fault->values[0], fault->values[1]) == std::tuple(7U, 3U, 42, -42));

    // Its slot goes to the next run while the failing kernel is still queued.
    const accel::ir::Bits failing = 1;
    kernel.launch(*gpu->begin(allocator_of(*gpu), true), nullptr, {&failing, 1});
    CHECK_FALSE(kernel.run(1, {0}).fault);

    std::atomic<int> wrong{0};
    std::vector<std::jthread> threads;
    for (Int number = 0; number < 16; ++number) {
      threads.emplace_back([&, value = number % 2 * number] {
        for (int round = 0; round < 20; ++round) {
          const auto seen = kernel.run(1, {static_cast<accel::ir::Bits>(value)}).fault;
          if ((seen ? seen->values[0] : 0) != value) ++wrong;
        }
      });
    }
    threads.clear();
    CHECK(wrong == 0);
  }
}

TEST_CASE("transfers of any size keep their bytes") {
  for (const auto& gpu : all_gpus()) {
    for (const std::size_t count : {0, 1, 16'384, 16'385, 300'001, 5'000'003}) {
      std::vector<unsigned> values(count);
      std::iota(values.begin(), values.end(), static_cast<unsigned>(count));
      CHECK((from_gpu<unsigned>(*gpu, to_gpu(*gpu, values)) == values));
    }
  }
}

TEST_CASE("routines with the same source share one module") {
  const auto gpu = emulated_gpu();
  const Handwritten first(gpu, "a.out0[0] = 5;", {1, 1});
  CHECK(first.run(1).values[0] == 5);
  const std::size_t objects = emulator::census().objects;
  CHECK(Handwritten(gpu, "a.out0[0] = 5;", {1, 1}).run(1).values[0] == 5);
  CHECK(emulator::census().objects == objects);
}
