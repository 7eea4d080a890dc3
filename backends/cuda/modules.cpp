// A module outlives the routines that use it, as the next program often has the same kernel, until a sweep.
#include "cuda/modules.hpp"

#include "runtime/log.hpp"

namespace accel::cuda {

std::shared_ptr<Module> Modules::find_or_add(std::string key) {
  const std::lock_guard lock(mutex_);
  if (table_.size() >= next_sweep_) {
    Table idle;
    for (auto entry = table_.begin(); entry != table_.end();) {
      const auto current = entry++;
      if (current->second.use_count() == 1) idle.insert(table_.extract(current));
    }
    next_sweep_ = table_.size() + modules_between_sweeps;
    // Their last launches may still be queued.
    context_.clean_up([&] { wait_for(context_.driver(), context_.stream()); });
  }
  std::shared_ptr<Module>& module = table_[std::move(key)];
  if (!module) module = std::make_shared<Module>();
  return module;
}

std::shared_ptr<const Module> Modules::load(const std::string& source, bool fast_math) {
  context_.refuse_if_inherited();
  const std::shared_ptr<Module> module = find_or_add((fast_math ? 'f' : 'e') + source);
  const std::lock_guard lock(module->loading);
  if (module->handle) return module;

  runtime::log(runtime::Topic::source, source);
  const Compiler::Image image = compiler_.image(source, fast_math);
  if (!image.from_disk) ++counters_.kernels_compiled;
  const Context::Scope scope(context_);
  DriverModule* handle = nullptr;
  context_.check(memory_.with_room([&] { return context_.driver().module_load(&handle, image.bytes.c_str()); }),
                 "load a kernel from " + compiler_.description() + " with a driver for CUDA " +
                     cuda_version_text(context_.properties().driver_version));
  module->handle = {handle, {&context_, context_.driver().module_unload}};
  return module;
}

}  // namespace accel::cuda
