// What both compilers share: the preamble, the disk cache and the report of a failure.
#include "cuda/compiler.hpp"

#include <accel/error.hpp>

#include "codegen/scalar.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/large_stack.hpp"
#include "runtime/log.hpp"

namespace accel::cuda {
namespace {

constexpr const char* basics_text =
#include "embedded/cuda_basics.inc"
    ;

constexpr std::size_t longest_log = 4000;

}  // namespace

Compiler::Compiler(std::string_view function_marker, std::string_view intrinsics) {
  preamble_.append("#define ACCEL_FN ").append(function_marker);
  preamble_.append("\n#define ACCEL_ENTRY(name) ").append(entry_prefix).append("##name\n");
  preamble_.append(codegen::prelude()).append(intrinsics).append(basics_text);
}

Compiler::Image Compiler::image(const std::string& source, bool fast_math) const {
  const runtime::Stopwatch watch;
  runtime::DiskCache& cache = runtime::DiskCache::shared();
  const std::string key = description() + '\n' + options_text(fast_math) + '\n' + preamble_ + source;
  Image image;
  if (std::optional<std::string> stored = cache.load(key)) {
    image = {std::move(*stored), true};
  } else {
    runtime::on_large_stack([&] { image.bytes = compile(source, fast_math); });
    cache.store(key, image.bytes);
  }
  runtime::log(runtime::Topic::compile, description() + (image.from_disk ? ": read from disk in " : ": compiled in ") +
                                            runtime::decimal(watch.milliseconds()) + " ms");
  return image;
}

void Compiler::report_failure(const std::string& source, std::string_view log) const {
  const std::string path = runtime::DiskCache::shared().keep_source(preamble_ + source, ".cu");
  throw BackendError("cuda: " + description() + " could not compile a kernel" +
                     (path.empty() ? "" : ", whose source is kept in " + path) + ":\n" +
                     std::string(log.substr(0, longest_log)));
}

}  // namespace accel::cuda
