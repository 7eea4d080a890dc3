// Blocks start in shuffled order, a few at a time. A warp, picked at random, runs as far as it can before any other
// moves, which is the order most likely to expose a missing barrier.
#include "cuda/emulator/scheduler.hpp"

#include <bit>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "cuda/emulator/crash_trap.hpp"
#include "cuda/emulator/fibre.hpp"
#include "cuda/emulator/shared_memory.hpp"
#include "cuda/emulator/violation.hpp"

namespace accel::cuda::emulator {
namespace {

using LaneSet = std::uint32_t;

constexpr int warp_lanes = 32;
constexpr std::size_t blocks_at_once = 4;
constexpr std::size_t stack_bytes = std::size_t{1} << 20;
constexpr std::uint64_t most_idle_spins = 50'000'000;

struct Thread {
  Fibre fibre;
  GuardedMemory* stack = nullptr;
  // The warp operation that it waits in.
  WarpOp op = WarpOp::sync;
  LaneSet lanes = 0;
  int source = 0;
  unsigned long long value = 0;
  unsigned result = 0;
};

struct Block;

struct Warp {
  Block* block = nullptr;
  int first_thread = 0;
  LaneSet live = 0, ready = 0, yielded = 0, in_warp_op = 0, at_barrier = 0;
  std::array<Thread, warp_lanes> threads;
};

struct Block {
  std::array<int, 3> index{};
  int live = 0, arrived = 0, flags = 0;
  SharedMemory shared;
  std::byte* dynamic_shared = nullptr;
  std::vector<Warp> warps;
};

template <class Visit>
void for_each_lane(LaneSet lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

class Scheduler {
 public:
  static Scheduler& instance() {
    static auto* const scheduler = new Scheduler;
    return *scheduler;
  }

  [[nodiscard]] const Machine& machine() const { return machine_; }

  void run(const GridLaunch& launch) {
    prepare(launch);
    const CrashTrap trap([](int signal) {
      if (signal == SIGSEGV || signal == SIGBUS) instance().abort(Status::illegal_address, "overrun: a bad address");
      instance().abort(Status::illegal_instruction, "an integer division by zero, or an illegal instruction");
    });
    for (Block& block : blocks_) start_next(block);
    while (!runnable_.empty()) {
      std::swap(runnable_[random_() % runnable_.size()], runnable_.back());
      Warp& warp = *runnable_.back();
      runnable_.pop_back();
      take_turn(warp);
      if (warp.block->live > 0) continue;
      if (warp.block->shared.was_overrun()) fail(Status::illegal_address, "overrun: a write outside shared memory");
      start_next(*warp.block);
    }
    for (const Block& block : blocks_) {
      if (block.live == 0) continue;
      throw Violation(Status::launch_timeout, "deadlock: the threads of block " + std::to_string(block.index[0]) +
                                                  " wait at different barriers or warp operations");
    }
  }

 private:
  // The scheduler's side.

  void prepare(const GridLaunch& launch) {
    launch_ = launch;
    machine_.threads = launch.threads;
    std::copy(launch.blocks.begin(), launch.blocks.end(), machine_.blocks);
    block_count_ = std::uint64_t{1} * launch.blocks[0] * launch.blocks[1] * launch.blocks[2];
    started_ = 0;
    position_ = random_() % block_count_;
    for (step_ = 1 + random_() % block_count_; std::gcd(step_, block_count_) != 1;) ++step_;
    // An aborted grid leaves these in any state.
    failure_ = nullptr;
    runnable_.clear();
    idle_stacks_.clear();
    for (auto stack = stacks_.rbegin(); stack != stacks_.rend(); ++stack) idle_stacks_.push_back(stack->get());
  }

  void start_next(Block& block) {
    block.live = 0;
    if (started_ == block_count_) return;
    ++started_;
    position_ = (position_ + step_) % block_count_;
    std::uint64_t rest = position_;
    for (int axis = 0; axis < 3; rest /= launch_.blocks[axis++]) block.index[axis] = int(rest % launch_.blocks[axis]);
    block.live = launch_.threads;
    block.arrived = block.flags = 0;
    block.dynamic_shared = block.shared.reset(launch_.dynamic_shared);
    block.warps.resize((launch_.threads + warp_lanes - 1) / warp_lanes);
    int first = 0;
    for (Warp& warp : block.warps) {
      warp.block = &block;
      warp.first_thread = first;
      warp.live = warp.ready = ~LaneSet{0} >> std::max(0, first + warp_lanes - launch_.threads);
      warp.yielded = warp.in_warp_op = warp.at_barrier = 0;
      for (Thread& thread : warp.threads) thread.stack = nullptr;
      runnable_.push_back(&warp);
      first += warp_lanes;
    }
  }

  void take_turn(Warp& warp) {
    warp_ = &warp;
    std::copy(warp.block->index.begin(), warp.block->index.end(), machine_.block);
    machine_.dynamic_shared = reinterpret_cast<unsigned char*>(warp.block->dynamic_shared);
    const bool rising = random_() % 2 == 0;
    while (warp.ready != 0) {
      lane_ = rising ? std::countr_zero(warp.ready) : warp_lanes - 1 - std::countl_zero(warp.ready);
      warp.ready &= ~own_lane();
      machine_.thread = warp.first_thread + lane_;
      Thread& thread = warp.threads[lane_];
      if (thread.stack == nullptr) give_stack(thread);
      home_.switch_to(thread.fibre);
      if (failure_ != nullptr) fail(failure_status_, failure_);
    }
    warp.ready = std::exchange(warp.yielded, 0);
    if (warp.ready != 0) runnable_.push_back(&warp);
  }

  // A thread that never waits hands its stack, still in the cache, straight on to the next.
  void give_stack(Thread& thread) {
    if (idle_stacks_.empty()) {
      idle_stacks_.push_back(stacks_.emplace_back(std::make_unique<GuardedMemory>(stack_bytes)).get());
    }
    thread.stack = idle_stacks_.back();
    idle_stacks_.pop_back();
    // Unequal tops keep the stacks of a warp out of each other's cache sets.
    thread.fibre.start<thread_body>(thread.stack->data(), stack_bytes - 64 * lane_);
  }

  [[noreturn]] void fail(Status status, const char* what) const {
    throw Violation(status, std::string(what) + " in block " + std::to_string(machine_.block[0]) + ", thread " +
                                std::to_string(machine_.thread));
  }

  // The kernel's side.

  [[nodiscard]] LaneSet own_lane() const { return LaneSet{1} << lane_; }
  Thread& own_thread() { return warp_->threads[lane_]; }
  void suspend() { own_thread().fibre.switch_to(home_); }

  void abort(Status status, const char* what) {
    failure_status_ = status;
    failure_ = what;
    suspend();
  }

  static void thread_body() {
    Scheduler& self = instance();
    self.launch_.entry->run(self.launch_.arguments);
    self.exit_thread();
  }

  // As on a GPU, nobody waits for a thread that has ended.
  void exit_thread() {
    idle_spins_ = 0;
    warp_->live &= ~own_lane();
    --warp_->block->live;
    for_each_lane(warp_->in_warp_op, [&](int lane) { try_warp_op(warp_->threads[lane]); });
    try_barrier();
    idle_stacks_.push_back(own_thread().stack);
    suspend();
  }

  int sync_block(bool flag) {
    warp_->at_barrier |= own_lane();
    ++warp_->block->arrived;
    warp_->block->flags += flag ? 1 : 0;
    try_barrier();
    suspend();
    return static_cast<int>(own_thread().result);
  }

  void try_barrier() {
    Block& block = *warp_->block;
    if (block.arrived < block.live) return;
    for (Warp& warp : block.warps) {
      if (warp.at_barrier == 0) continue;
      for (Thread& thread : warp.threads) thread.result = static_cast<unsigned>(block.flags);
      warp.yielded = std::exchange(warp.at_barrier, 0);
      if (&warp == warp_) continue;
      warp.ready = std::exchange(warp.yielded, 0);
      runnable_.push_back(&warp);
    }
    block.arrived = block.flags = 0;
  }

  unsigned warp_op(WarpOp op, LaneSet lanes, unsigned long long value, int source) {
    if ((lanes & own_lane()) == 0) abort(Status::illegal_instruction, "a warp operation that leaves out its caller");
    Thread& thread = own_thread();
    thread.op = op;
    thread.lanes = lanes;
    thread.value = value;
    thread.source = source < 0 || source >= warp_lanes ? lane_ : source;
    warp_->in_warp_op |= own_lane();
    try_warp_op(thread);
    suspend();
    return thread.result;
  }

  void try_warp_op(const Thread& caller) {
    auto& threads = warp_->threads;
    const LaneSet group = caller.lanes & warp_->live;
    if ((warp_->in_warp_op & group) != group) return;
    bool same = true;
    LaneSet votes = 0;
    for_each_lane(group, [&](int lane) {
      same = same && threads[lane].op == caller.op && threads[lane].lanes == caller.lanes;
      votes |= LaneSet{threads[lane].value != 0} << lane;
    });
    if (!same) return;
    for_each_lane(group, [&](int lane) {
      Thread& thread = threads[lane];
      thread.result = votes;
      if (thread.op == WarpOp::shuffle) {
        const bool present = (group >> thread.source & 1) != 0;
        thread.result = present ? static_cast<unsigned>(threads[thread.source].value) : poison_byte * 0x01010101U;
      } else if (thread.op == WarpOp::match) {
        thread.result = 0;
        for_each_lane(group, [&](int k) { thread.result |= LaneSet{threads[k].value == thread.value} << k; });
      }
    });
    warp_->in_warp_op &= ~group;
    warp_->ready |= group;
  }

  void yield() {
    warp_->yielded |= own_lane();
    suspend();
  }

  void spin() {
    if (++idle_spins_ > most_idle_spins) {
      idle_spins_ = 0;
      abort(Status::launch_timeout, "livelock: an endless wait, perhaps for a block that has not started,");
    }
    yield();
  }

  void* shared_variable(const void* key, std::size_t bytes) {
    void* variable = warp_->block->shared.variable(key, bytes);
    if (variable == nullptr) abort(Status::launch_out_of_resources, "too much shared memory");
    return variable;
  }

  Machine machine_{
      .shared = [](const void* key, unsigned long bytes) { return instance().shared_variable(key, bytes); },
      .sync_block = [](bool flag) { return instance().sync_block(flag); },
      .warp = [](WarpOp op, unsigned lanes, unsigned long long value,
                 int source) { return instance().warp_op(op, lanes, value, source); },
      .yield = [] { instance().spin(); },
      .may_yield =
          [] {
            if (instance().random_() % 8 == 0) instance().yield();
          },
      .misaligned = [] { instance().abort(Status::misaligned_address, "a misaligned access"); }};

  std::minstd_rand random_;
  std::array<Block, blocks_at_once> blocks_;
  std::vector<std::unique_ptr<GuardedMemory>> stacks_;
  std::vector<GuardedMemory*> idle_stacks_;
  Fibre home_;

  GridLaunch launch_;
  // Blocks start at `position_`, which moves by a step that is coprime to their number.
  std::uint64_t block_count_ = 0, started_ = 0, position_ = 0, step_ = 1;
  std::vector<Warp*> runnable_;
  Warp* warp_ = nullptr;
  int lane_ = 0;
  std::uint64_t idle_spins_ = 0;
  const char* failure_ = nullptr;
  Status failure_status_ = Status::success;
};

}  // namespace

const Machine& machine() { return Scheduler::instance().machine(); }

void run_grid(const GridLaunch& launch) { Scheduler::instance().run(launch); }

}  // namespace accel::cuda::emulator
