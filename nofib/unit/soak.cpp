// Many threads run random programs, faults and long loops under a tight memory limit. Every answer must be right, and
// memory must end where it began. ACCEL_SOAK_SECONDS sets how long it lasts on each backend.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "runtime/engine.hpp"
#include "runtime/environment.hpp"
#include "support/catch.hpp"
#include "support/random_program.hpp"

namespace nofib {
namespace {

using namespace accel;
using namespace accel::placeholders;

constexpr int soak_threads = 16;
constexpr Int parcel_length = 8192;

class Soak {
 public:
  Soak(const Backend& backend, std::uint64_t seconds)
      : backend_(backend.with({.memory_limit = std::size_t{3} << 20})),
        programs_(2 + seconds * 4),
        end_(std::chrono::steady_clock::now() + std::chrono::seconds(seconds)),
        parcels_(96, {Vector<Int>(std::vector<Int>(parcel_length)), 0}) {}

  void work(std::uint64_t seed) {
    random::Dice dice(seed);
    do {
      try {
        pass_a_parcel(dice);
        meet_a_fault(dice);
        if (dice.one_in(4)) run_a_long_loop(dice);
        if (dice.one_in(4)) run_a_random_program(dice);
        ++rounds;
      } catch (const OutOfMemory&) {
        ++refusals;
      } catch (const std::exception& error) {
        complain(error.what());
      }
    } while (std::chrono::steady_clock::now() < end_);
  }

  std::atomic<int> rounds{0}, refusals{0};
  std::vector<std::string> complaints;

 private:
  /// An array whose elements all equal a number. Any thread may read, replace and so free it.
  using Parcel = std::pair<Vector<Int>, Int>;

  void complain(const std::string& text) {
    const std::lock_guard lock(mutex_);
    if (complaints.size() < 10) complaints.push_back(text);
  }

  void pass_a_parcel(random::Dice& dice) {
    std::unique_lock lock(mutex_);
    const auto [array, number] = dice.pick(parcels_);
    lock.unlock();
    const Int step = dice.below(100);
    Parcel next{add_.enqueue(array, step), number + step};
    if (dice.one_in(3) && next.first.to_vector() != std::vector(parcel_length, next.second)) complain("a wrong parcel");
    lock.lock();
    std::swap(parcels_[dice.below(std::ssize(parcels_))], next);
  }

  void meet_a_fault(random::Dice& dice) {
    const Int index = dice.one_in(2) ? 1 : dice.between(1000, 9999);
    const auto found = look_up_.enqueue(Vector<Int>{5, 7}, Vector<Int>{0, index});
    if (dice.one_in(4)) return;
    try {
      if (add_(found, 1).to_vector() != std::vector<Int>{6, 8} || index != 1) complain("a wrong look-up");
    } catch (const IndexError& error) {
      if (index == 1 || std::string(error.what()).find(std::to_string(index)) == std::string::npos)
        complain(error.what());
    }
  }

  void run_a_long_loop(random::Dice& dice) {
    const Int count = dice.between(0, 200);
    const auto totals = add_indices_(Vector<Int>{0, 1}, count).to_vector();
    if (totals[0] + totals[1] != 1 + count * (count - 1)) complain("a wrong loop");
  }

  void run_a_random_program(random::Dice& dice) {
    const random::Program program(1 + dice.bits() % programs_);
    Options options = backend_.options();
    options.check = true;
    std::visit([&](const auto& array) { run(backend_.with(options), array); }, program.values().back().array);
  }

  Backend backend_;
  std::uint64_t programs_;
  std::chrono::steady_clock::time_point end_;
  std::mutex mutex_;
  std::vector<Parcel> parcels_;
  Compiled<Vector<Int>(Vector<Int>, Int)> add_ = compile(backend_, [](auto a, auto k) { return a + k; });
  Compiled<Vector<Int>(Vector<Int>, Vector<Int>)> look_up_ =
      compile(backend_, [](auto a, auto at) { return gather(a, at); });
  Compiled<Vector<Int>(Vector<Int>, Int)> add_indices_ = compile(backend_, [](auto a, auto count) {
    return for_loop(count, a, [](auto i, auto state) { return reverse(state) + i; });
  });
};

}  // namespace

TEST_CASE("a soak of threads, faults and a tight memory limit", "[soak]") {
  const std::string name = GENERATE("cuda", "cpu", "cuda-emulator");
  const std::string only = runtime::environment("ACCEL_BACKEND");
  if (const auto names = Backend::available();
      std::ranges::count(names, name) == 0 || (!only.empty() && only != name)) {
    WARN("Skipped on " << name);
    return;
  }
  const Backend backend = Backend::named(name);
  const auto& live_bytes = detail::BackendAccess::engine(backend).heap()->counters().live_bytes;
  const std::uint64_t before = live_bytes;
  const std::uint64_t seconds = runtime::environment_number("ACCEL_SOAK_SECONDS", 1);
  {
    Soak soak(backend, seconds);
    std::vector<std::jthread> threads;
    for (int k = 0; k < soak_threads; ++k) threads.emplace_back([&soak, k] { soak.work(k); });
    threads.clear();
    if (seconds > 1) WARN(name << ": " << soak.rounds << " rounds, and " << soak.refusals << " refused for memory");
    CAPTURE(name);
    CAPTURE(soak.complaints);
    CHECK(soak.complaints.empty());
    CHECK(soak.rounds > soak.refusals);
  }
  CHECK(live_bytes == before);
}

}  // namespace nofib
