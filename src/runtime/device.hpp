// What a compiled backend provides: memory, kernels, library calls and one in-order queue. All of it is thread-safe,
// except that one thread at a time uses a Run.
#pragma once

#include <accel/detail/op.hpp>

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "ir/callees.hpp"
#include "ir/kernel.hpp"
#include "ir/site.hpp"
#include "plan/repetition.hpp"
#include "runtime/buffer.hpp"
#include "runtime/log.hpp"

namespace accel::runtime {

class Ranks;

/// A CUDA stream of the caller's, if there is one.
using Stream = std::optional<void*>;
inline constexpr void* default_stream = nullptr;

/// The first fault of a run.
struct FaultRecord {
  std::uint32_t launch = 0;  ///< `Launch::tag`.
  std::uint32_t site = 0;    ///< The site of the fault in the kernel's graph.
  std::array<Int, ir::max_fault_values> values{};
};

/// Memory that counts towards the backend's totals and limit. Throws OutOfMemory.
using Allocator = std::function<BufferPtr(std::size_t bytes)>;

struct Launch {
  std::uint32_t tag = 0;
  std::span<const ir::Bits> scalars;
  std::span<void* const> inputs;  ///< Each aligned at least to its element.
  std::span<void* const> outputs;
  /// More than 1 only as `Routine::most_rounds` allows: the kernel runs this often, each time with its last output k in
  /// place of input `fed_inputs[k]`, which is left as it is. On ranks, that input is also output k if it is then dead.
  Int rounds = 1;
  std::span<const std::size_t> fed_inputs;
};

/// A call to the outside, as ir/callees.hpp describes it. Some output has elements.
struct Call {
  struct Array {
    ir::Type type = ir::Type::none;
    void* address = nullptr;
  };

  ir::CallTarget target;
  std::span<const Int> scalars;
  std::span<const Array> inputs;  ///< Must be left as they are.
  std::span<const Array> outputs;
  /// A callback has only this, and reaches only a GPU. It queues its work on the stream.
  std::function<void(void* stream)> use_stream{};
};

/// A kernel made ready for one device. It compiles each variant when a launch first needs it.
class Routine {
 public:
  virtual ~Routine() = default;
  /// The generated text of its most general variant. Compiles nothing.
  [[nodiscard]] virtual std::string source() const = 0;
  /// How a launch with these scalars would run, given aligned buffers, on one line. Compiles nothing.
  [[nodiscard]] virtual std::string schedule(std::span<const ir::Bits> /*scalars*/) const { return {}; }
  /// Compiles the variant that these scalars need, given aligned buffers; lets several kernels compile at once.
  virtual void warm_up(std::span<const ir::Bits> scalars) const = 0;
  /// For a stencil with no fault that is the whole body of a loop: how many rounds one launch may take.
  [[nodiscard]] virtual Int most_rounds(std::span<const ir::Bits> /*scalars*/,
                                        std::span<const std::size_t> /*fed_inputs*/) const {
    return 1;
  }
  /// Whether a launch of several rounds takes as much scratch space as its outputs.
  [[nodiscard]] virtual bool rounds_need_spares() const { return false; }

  /// A hash of `source`, so that a profile knows one kernel in several plans.
  [[nodiscard]] std::size_t fingerprint() const {
    if (fingerprint_ == 0) fingerprint_ = std::hash<std::string>{}(source());
    return fingerprint_;
  }

 private:
  mutable std::atomic<std::size_t> fingerprint_{0};
};

/// Lets a device test a loop, so that the host can queue rounds without knowing whether they are wanted. From the first
/// round whose test fails, kernels do nothing until this is destroyed.
class Gate {
 public:
  virtual ~Gate() = default;
  /// Starts a round, whose first kernel looks at this boolean. Nothing may write that before the round ends.
  virtual void test(const void* flag) = 0;
  /// Keeps the host from running far ahead. False if the round had no kernel, and so no test.
  virtual bool end_round() = 0;
  /// How many rounds ran, once the loop is seen to have ended. Does not wait.
  [[nodiscard]] virtual std::optional<std::size_t> rounds_taken() const = 0;
  /// How many rounds are known to have run, and no more than `rounds_taken` will say.
  [[nodiscard]] virtual std::size_t rounds_certain() const = 0;
};

/// The work of one program, with an error record of its own. It may be dropped before that work has finished.
class Run {
 public:
  virtual ~Run() = default;
  virtual void launch(const Routine& routine, const Launch& launch) = 0;
  virtual void call(const Call& call) = 0;
  /// Says, before the first launch, that the run is many launches and nothing else, much as an earlier one was.
  virtual void expect_repetition() {}
  /// Ends a round of a loop.
  virtual void end_round(plan::Repetition /*repetition*/) {}
  /// Null for a device that the host never waits for. Its loop calls its `end_round` in place of the one above.
  virtual std::unique_ptr<Gate> open_gate() { return nullptr; }
  /// Whether a kernel has been seen to fail by now. Does not wait, and is cheap enough for each round of a loop.
  [[nodiscard]] virtual bool has_failed() const = 0;
  /// Stops the loops that poll, as a fault does, but records none. Any thread may call it while another uses the run.
  virtual void interrupt() {}

  /// Marks the end of the work that `ready` and `wait` look at. More work, and another mark, may follow.
  virtual void mark() = 0;
  virtual bool ready() = 0;
  virtual std::optional<FaultRecord> wait() = 0;

  /// Calls `work`, which queues a step, under this name in the device's own profiler. If it `is_timed`, waits and gives
  /// the milliseconds that the step took.
  virtual double watch(const std::string& /*label*/, bool /*is_timed*/, const std::function<void()>& work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.milliseconds();
  }
};

class Device {
 public:
  virtual ~Device() = default;

  /// The hardware and the versions in use, on one line.
  [[nodiscard]] virtual std::string description() const = 0;
  /// The library that dense linear algebra uses, or what to install. Loads it.
  [[nodiscard]] virtual std::string linalg_library() const { return {}; }
  /// Whether kernels use host memory as it is, so that nothing is uploaded or downloaded.
  [[nodiscard]] virtual bool uses_host_memory() const = 0;
  /// Whether an `fma` is one instruction. If not, only those that the user wrote are used.
  [[nodiscard]] virtual bool has_fma() const { return true; }
  /// Whether a stencil computes once what its neighbouring cells share.
  [[nodiscard]] virtual bool has_register_tiles() const { return false; }
  /// Whether a tiled sum of products of 16-bit floats runs on tensor cores.
  [[nodiscard]] virtual bool has_tensor_tiles() const { return false; }
  /// Whether a `matmul` of this type goes to a library that is installed. Asking may load that library.
  [[nodiscard]] virtual bool has_blas(ir::Type /*type*/) const { return false; }
  /// Pooled and uninitialised; `bytes` may be 0. Throws OutOfMemory.
  virtual BufferPtr allocate(std::size_t bytes) = 0;
  /// Ordered with all other work. `source` may change once this returns.
  virtual void upload(void* destination, const void* source, std::size_t bytes) = 0;
  /// Ordered with all other work, and waits.
  virtual void download(void* destination, const void* source, std::size_t bytes) = 0;

  virtual std::shared_ptr<const Routine> prepare(std::shared_ptr<const ir::Kernel> kernel) = 0;
  /// `scratch` provides the run's temporary memory. Without `can_fault`, neither the run nor its inputs can fail.
  virtual std::unique_ptr<Run> begin(Allocator scratch, bool can_fault) = 0;

  // Only a device with memory of its own needs these.
  /// Ordered with all other work.
  virtual void copy(void* /*destination*/, const void* /*source*/, std::size_t /*bytes*/) {}
  /// Memory that other processes can map, as a CUDA-aware MPI has them do. It is slow to get. Throws OutOfMemory.
  virtual BufferPtr allocate_shareable(std::size_t bytes) { return allocate(bytes); }
  /// Calls `work` with the device current on this thread, for another library that is to use its memory.
  virtual void with_context(const std::function<void()>& work) { work(); }
  /// Makes all later work wait for what is on the caller's stream now.
  virtual void follow(void* /*stream*/) {}
  /// Makes the caller's stream wait for all the work queued so far.
  virtual void lead(void* /*stream*/) {}
  /// Whether kernels can use this memory of the caller's, as far as can be told.
  [[nodiscard]] virtual bool can_reach(const void* /*address*/, std::size_t /*bytes*/) const { return true; }
  [[nodiscard]] virtual std::optional<int> cuda_ordinal() const { return std::nullopt; }
  /// No allocation can be larger, whatever else is freed.
  [[nodiscard]] virtual std::size_t capacity() const { return most_buffer_bytes; }
  /// Whether a profiler would show the labels that `Run::watch` is given.
  [[nodiscard]] virtual bool shows_labels() const { return false; }
  /// So many processes, this one among them, work on its machine at once.
  virtual void share_machine(int /*processes*/) {}
  /// Null unless its arrays are spread over several processes.
  [[nodiscard]] virtual Ranks* ranks() const { return nullptr; }

  /// The device counts its compilations and launches; the runtime counts the rest, and library calls as launches.
  Counters& counters() { return counters_; }

 private:
  Counters counters_;
};

}  // namespace accel::runtime
