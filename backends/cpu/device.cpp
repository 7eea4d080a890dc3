// All work is done before the call that asks for it returns, with the caller as one of the threads, so there is no
// queue.
#include "cpu/device.hpp"

#include <accel/error.hpp>

#include <array>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>

#include "codegen/parameters.hpp"
#include "cpu/compiler.hpp"
#include "cpu/execution.hpp"
#include "cpu/fft.hpp"
#include "cpu/lapack.hpp"
#include "cpu/linalg.hpp"
#include "cpu/matmul.hpp"
#include "cpu/skeletons/generator.hpp"
#include "cpu/temporal_blocking.hpp"

namespace accel::cpu {
namespace {

constexpr Tuning cpu_tuning;

class CpuRoutine final : public runtime::Routine {
 public:
  CpuRoutine(std::shared_ptr<const ir::Kernel> kernel, int threads, runtime::Counters& counters)
      : kernel_(std::move(kernel)),
        parameters_(*kernel_),
        candidates_(candidates_for(*kernel_, threads, cpu_tuning)),
        counters_(counters) {
    if (!std::holds_alternative<ir::StencilKernel>(kernel_->skeleton)) return;
    blocking_.emplace(*kernel_, candidates_.schedules[0].tile, threads, cpu_tuning);
    if (const analysis::HandedOn& handed_on = handed_on_.emplace(*kernel_); handed_on.any()) {
      computing_ = std::make_unique<CpuRoutine>(std::make_shared<const ir::Kernel>(handed_on.without(*kernel_)),
                                                threads, counters);
    }
  }

  [[nodiscard]] std::string source() const override { return source_of(0); }
  [[nodiscard]] std::string schedule(Scalars scalars) const override {
    return to_text(candidates_.schedules[candidates_.pick(scalars)]);
  }
  void warm_up(std::span<const ir::Bits> scalars) const override {
    code(scalars);
    if (computing_) computing_->warm_up(scalars);
  }
  [[nodiscard]] Int most_rounds(Scalars scalars, std::span<const std::size_t> fed_inputs) const override {
    return (time_levels(fed_inputs) ? *computing_ : *this).blocking_.value().depth(scalars, fed_inputs);
  }
  [[nodiscard]] bool rounds_need_spares() const override { return true; }

  void launch(Execution& execution, const runtime::Launch& launch) const {
    if (runtime::logs(runtime::Topic::launch)) runtime::log(runtime::Topic::launch, ir::skeleton_name(*kernel_));
    if (const auto levels = time_levels(launch.fed_inputs)) return computing_->take_rounds(execution, launch, *levels);
    if (launch.rounds > 1) {
      TemporalBlocking::Levels levels;
      for (std::size_t k = 0; k < launch.outputs.size(); ++k) levels.push_back({k});
      return take_rounds(execution, launch, levels);
    }
    std::vector<std::byte> packed(parameters_.bytes());
    parameters_.pack(launch.scalars, launch.inputs, launch.outputs, packed.data());
    execution.call(code(launch.scalars), packed.data(), launch.tag);
  }

 private:
  /// Nothing unless the rounds of a loop can do without copying their older time levels.
  std::optional<TemporalBlocking::Levels> time_levels(std::span<const std::size_t> fed_inputs) const {
    return computing_ && !fed_inputs.empty() ? handed_on_.value().levels(fed_inputs) : std::nullopt;
  }

  void take_rounds(const Execution& execution, const runtime::Launch& launch,
                   const TemporalBlocking::Levels& levels) const {
    blocking_.value().run(code(launch.scalars), launch, levels, execution);
  }

  std::string source_of(std::size_t variant) const {
    return generate(*kernel_, candidates_.schedules[variant], cpu_tuning);
  }

  const Code& code(std::span<const ir::Bits> scalars) const {
    const std::size_t variant = candidates_.pick(scalars);
    std::unique_lock lock(mutex_);
    if (const auto known = variants_.find(variant); known != variants_.end()) return *known->second;
    lock.unlock();
    auto made = code_for(source_of(variant), counters_);
    lock.lock();
    return *variants_.emplace(variant, std::move(made)).first->second;
  }

  std::shared_ptr<const ir::Kernel> kernel_;
  codegen::Parameters parameters_;
  Candidates candidates_;
  std::optional<TemporalBlocking> blocking_;
  std::optional<analysis::HandedOn> handed_on_;
  std::unique_ptr<CpuRoutine> computing_;  ///< Without the outputs that are handed on, if there are any.
  runtime::Counters& counters_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, std::shared_ptr<const Code>> variants_;
};

class CpuRun final : public runtime::Run {
 public:
  CpuRun(const Team& team, int processes, runtime::Allocator scratch, Matmul& matmul, Linalg& linalg,
         runtime::Counters& counters)
      : team_(team),
        scratch_(scratch),
        execution_(team, processes, std::move(scratch)),
        matmul_(matmul),
        linalg_(linalg),
        counters_(counters) {}

  void launch(const runtime::Routine& routine, const runtime::Launch& launch) override {
    ++counters_.kernels_launched;
    static_cast<const CpuRoutine&>(routine).launch(execution_, launch);
  }
  void call(const runtime::Call& call) override {
    switch (call.target.callee) {
      case ir::Callee::fft: return run_fft(as_fft(call), team_, scratch_, Libraries::where_installed);
      case ir::Callee::linalg: return linalg_.run(as_linalg(call), execution_, Libraries::where_installed);
      case ir::Callee::matmul: return matmul_.run(as_matmul(call), execution_, Libraries::where_installed);
      case ir::Callee::callback: throw ProgramError("internal error: a callback has reached the CPU's queue");
    }
  }

  [[nodiscard]] bool has_failed() const override { return execution_.fault().has_value(); }
  void interrupt() override { execution_.interrupt(); }
  void mark() override {}
  bool ready() override { return true; }
  std::optional<runtime::FaultRecord> wait() override { return execution_.fault(); }

 private:
  Team team_;
  runtime::Allocator scratch_;
  Execution execution_;
  Matmul& matmul_;
  Linalg& linalg_;
  runtime::Counters& counters_;
};

class CpuDevice final : public runtime::Device {
 public:
  explicit CpuDevice(const Team& team) : team_(team), matmul_(counters()), linalg_(counters()) {}

  [[nodiscard]] std::string description() const override {
    const std::string target = loaded_plugin().target();
    return std::to_string(team_.size()) + " threads; " +
           target.substr(0, std::min(target.find(" +"), target.find(" -")));
  }
  [[nodiscard]] std::string linalg_library() const override { return describe_lapack(); }
  [[nodiscard]] bool uses_host_memory() const override { return true; }
  [[nodiscard]] bool has_blas(ir::Type type) const override { return has_cblas_for(type); }
#ifdef __x86_64__
  [[nodiscard]] bool has_fma() const override { return __builtin_cpu_supports("fma") != 0; }
#endif
  runtime::BufferPtr allocate(std::size_t bytes) override { return runtime::allocate_host(bytes); }
  void upload(void* destination, const void* source, std::size_t bytes) override {
    if (bytes != 0) std::memmove(destination, source, bytes);
  }
  void download(void* destination, const void* source, std::size_t bytes) override {
    upload(destination, source, bytes);
  }

  std::shared_ptr<const runtime::Routine> prepare(std::shared_ptr<const ir::Kernel> kernel) override {
    return std::make_shared<CpuRoutine>(std::move(kernel), team_.size(), counters());
  }
  std::unique_ptr<runtime::Run> begin(runtime::Allocator scratch, bool /*can_fault*/) override {
    return std::make_unique<CpuRun>(team_, processes_, std::move(scratch), matmul_, linalg_, counters());
  }
  void share_machine(int processes) override { processes_ = processes; }

 private:
  Team team_;
  std::atomic<int> processes_ = 1;
  Matmul matmul_;
  Linalg linalg_;
};

}  // namespace

std::shared_ptr<runtime::Device> make_device(const Team& team) { return std::make_shared<CpuDevice>(team); }

}  // namespace accel::cpu
