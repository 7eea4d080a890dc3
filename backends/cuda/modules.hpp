// The kernels that are loaded on one GPU, by their source.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "cuda/compiler.hpp"
#include "cuda/context.hpp"
#include "cuda/memory.hpp"

namespace accel::cuda {

struct Module {
  std::mutex loading;
  Owned<DriverModule> handle;
};

class Modules {
 public:
  Modules(const Context& context, const Compiler& compiler, Memory& memory, runtime::Counters& counters)
      : context_(context), compiler_(compiler), memory_(memory), counters_(counters) {}

  /// Threads that ask for different sources compile at once; those that ask for the same one compile it once.
  std::shared_ptr<const Module> load(const std::string& source, bool fast_math);

 private:
  using Table = std::unordered_map<std::string, std::shared_ptr<Module>>;

  std::shared_ptr<Module> find_or_add(std::string key);

  static constexpr std::size_t modules_between_sweeps = 2048;

  const Context& context_;
  const Compiler& compiler_;
  Memory& memory_;
  runtime::Counters& counters_;
  std::mutex mutex_;
  Table table_;
  std::size_t next_sweep_ = modules_between_sweeps;
};

}  // namespace accel::cuda
