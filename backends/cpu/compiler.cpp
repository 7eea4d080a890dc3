// Loaded code outlives the routines that use it, as the next program often has the same kernel, until a sweep.
#include "cpu/compiler.hpp"

#include <accel/error.hpp>

#include <pthread.h>

#include <future>
#include <mutex>
#include <unordered_map>

#include "runtime/disk_cache.hpp"
#include "runtime/log.hpp"

namespace accel::cpu {
namespace {

/// Clang recurses deeply, and the caller's stack may be small.
std::string compile_on_large_stack(const std::string& source) {
  constexpr std::size_t stack_bytes = std::size_t{64} << 20;
  using Task = std::packaged_task<std::string()>;
  Task task([&] { return loaded_plugin().compile(source); });
  std::future<std::string> object = task.get_future();
  const auto run_task = [](void* work) -> void* {
    (*static_cast<Task*>(work))();
    return nullptr;
  };
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int error = ::pthread_create(&thread, &attributes, run_task, &task);
  ::pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start the compiler's thread");
  ::pthread_join(thread, nullptr);
  return object.get();
}

std::unique_ptr<Code> build_code(const std::string& source, runtime::Counters& counters) {
  const Plugin& plugin = loaded_plugin();
  runtime::DiskCache& cache = runtime::DiskCache::shared();
  runtime::log(runtime::Topic::source, source);
  const std::string key = "cpu " + plugin.target() + "\n" + source;
  try {
    if (const auto object = cache.load(key)) return plugin.load(*object);
    const runtime::Stopwatch stopwatch;
    const std::string object = compile_on_large_stack(source);
    ++counters.kernels_compiled;
    runtime::log(runtime::Topic::compile, "Clang took " + runtime::decimal(stopwatch.milliseconds()) + " ms");
    cache.store(key, object);
    return plugin.load(object);
  } catch (const std::runtime_error& error) {
    const std::string kept = cache.keep_source(source, ".cpp");
    throw BackendError("cpu: cannot compile or load a kernel" + (kept.empty() ? "" : ", whose source is in " + kept) +
                       ":\n" + error.what());
  }
}

struct Loaded {
  std::mutex building;
  std::unique_ptr<Code> code;
};

class CodeTable {
 public:
  std::shared_ptr<Loaded> find_or_add(const std::string& source) {
    const std::lock_guard lock(mutex_);
    if (table_.size() >= next_sweep_) {
      std::erase_if(table_, [](const auto& entry) { return entry.second.use_count() == 1; });
      next_sweep_ = table_.size() + kernels_between_sweeps;
    }
    std::shared_ptr<Loaded>& loaded = table_[source];
    if (!loaded) loaded = std::make_shared<Loaded>();
    return loaded;
  }

 private:
  static constexpr std::size_t kernels_between_sweeps = 512;

  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Loaded>> table_;
  std::size_t next_sweep_ = kernels_between_sweeps;
};

}  // namespace

std::shared_ptr<const Code> code_for(const std::string& source, runtime::Counters& counters) {
  // Never destroyed, so that no code is freed at exit, when LLVM may already be gone.
  static CodeTable& table = *new CodeTable;
  const std::shared_ptr<Loaded> loaded = table.find_or_add(source);
  const std::lock_guard lock(loaded->building);
  if (!loaded->code) loaded->code = build_code(source, counters);
  return {loaded, loaded->code.get()};
}

}  // namespace accel::cpu
