// Generates and launches the radix sort of device/sort.cuh.

#include "cuda/skeletons/sizes.hpp"
#include "cuda/skeletons/skeletons.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {
namespace {

constexpr std::string_view sort_text =
#include "embedded/cuda_sort.inc"
    ;

constexpr int radix = 256;

const char* infinity_bits(ir::Type type) {
  switch (type) {
    case ir::Type::f16: return "0x7C00";
    case ir::Type::bf16: return "0x7F80";
    case ir::Type::f32: return "0x7F800000";
    default: return "0x7FF0000000000000";
  }
}

std::string key_order(ir::Type type) {
  std::string ordered = "key";
  if (is_signed(type)) ordered = "key ^ top_bit<Word>";
  if (is_float(type)) ordered = cat("ordered_float<Word>(key, ", infinity_bits(type), ")");
  return cat("using Word = u", 8 * size_of(type), ";\nstatic constexpr Word last = Word(~Word(0))",
             is_signed(type) ? " >> 1" : "", ";\nstatic ACCEL_DEVICE Word ordered(Word key) { return ", ordered,
             "; }\n");
}

class SortGenerator final : public Generator {
 public:
  SortGenerator(KernelPtr kernel, const ir::SortKernel& sort, const Limits& limits)
      : kernel_(std::move(kernel)), size_(sort.size), limits_(limits), threads_(limits.small_tiles ? radix : 512) {
    for (const ir::Type type : kernel_->outputs) {
      widest_ = std::max<Int>(widest_, size_of(type));
      element_bytes_ += static_cast<Int>(size_of(type));
    }
    // A tile stays in registers while it is ranked, and then fills about half of the shared memory of a block.
    const Int tile_bytes = std::min<Int>(limits.shared_per_block / 2, 64 << 10);
    const int most = kernel_->outputs.size() > 1 ? 12 : 16;
    items_ = limits.small_tiles ? 2 : static_cast<int>(std::min<Int>(most, tile_bytes / widest_ / threads_));
  }

  [[nodiscard]] Variant general_variant() const override { return 0; }

  [[nodiscard]] std::string source(Variant /*variant*/) const override {
    Source source(*kernel_, sort_text);
    source.append(cat("struct Sort {\n", key_order(kernel_->outputs[0]), "static constexpr int threads = ", threads_,
                      ", items = ", items_, ", window = ", 4,
                      ";\nstatic constexpr bool has_payloads = ", kernel_->outputs.size() > 1,
                      ";\ntemplate <class F>\nstatic ACCEL_DEVICE void each_payload(const Parameters& a, F f) {\n"));
    std::size_t bytes_before = 0;
    for (std::size_t k = 1; k < kernel_->outputs.size(); ++k) {
      bytes_before += size_of(kernel_->outputs[k - 1]);
      source.append(cat("f(a.in", k, ", a.out", k, ", ", bytes_before, ");\n"));
    }
    source.append("}\n};\n");
    source.entry("count", threads_, 1, "i64 size, u64* totals",
                 "count_digits<Sort>(reinterpret_cast<const Sort::Word*>(a.in0), size, totals);");
    source.entry("sweep", threads_, 2,
                 "i64 size, u8* spare, i64 spare_length, i64 pass, u64* totals, u64* chains, u32* ticket, i64 ahead",
                 "sort_pass<Sort>(a, size, {spare, spare_length, int(pass), sizeof(Sort::Word)}, totals, chains, "
                 "ticket, ahead);");
    return std::move(source).text();
  }

  void launch(Launcher& launcher, const runtime::Launch& launch) const override {
    const Int size = value_at(kernel_->graph, size_, launch);
    const auto passes = static_cast<Int>(size_of(kernel_->outputs[0]));
    const Int tile = Int{threads_} * items_;
    const Int tiles = divide_up(size, tile);
    const Int spare_length = round_up(size, 128);
    void* const spare = passes > 1 ? launcher.scratch(spare_length * element_bytes_) : nullptr;
    void* const totals = launcher.zeroed_scratch(passes * radix * sizeof(std::uint64_t));
    void* const chains = launcher.zeroed_scratch(tiles * radix * sizeof(std::uint64_t));

    const Function& count = launcher.function(0, "count");
    const Int resident = Int{limits_.multiprocessors} * launcher.resident_blocks(count, threads_, 0);
    launcher.launch(count, {std::min(tiles, resident), threads_}, size, totals);

    const Function& sweep = launcher.function(0, "sweep");
    const Int ahead = divide_up(static_cast<Int>(limits_.l2_bytes) / 8, tile * passes);
    for (Int pass = 0; pass < passes; ++pass) {
      launcher.launch(sweep, {tiles, threads_, static_cast<std::size_t>(tile * widest_)}, size, spare, spare_length,
                      pass, totals, chains, launcher.counters(), ahead);
    }
  }

 private:
  KernelPtr kernel_;
  ir::Id size_;
  Limits limits_;
  int threads_;
  int items_ = 0;
  Int widest_ = 1;
  Int element_bytes_ = 0;
};

}  // namespace

GeneratorPtr generator_for(const KernelPtr& kernel, const ir::SortKernel& sort, const Limits& limits) {
  return std::make_unique<SortGenerator>(kernel, sort, limits);
}

}  // namespace accel::cuda
