// Writes the Patch and the Windows of device/windows.cuh for a set of taps.
#pragma once

#include <map>

#include "cuda/skeletons/source.hpp"
#include "cuda/skeletons/taps.hpp"

namespace accel::cuda {

class Windows {
 public:
  Windows(const ir::Kernel& kernel, std::vector<Tap> taps);

  [[nodiscard]] ir::Ids reads() const { return reads_of(taps_); }
  /// Whether some input is read on several planes.
  [[nodiscard]] bool are_deep() const;
  /// Of one cell of each input.
  [[nodiscard]] Int bytes() const;
  /// The operations of `roots` for each cell of a large patch. Those that differ only in where they read count once,
  /// since the compiler computes them once for all the cells that need them.
  [[nodiscard]] Int count_shared_operations(std::span<const ir::Id> roots) const;
  [[nodiscard]] bool are_aligned(const runtime::Launch& launch, int width) const;

  /// Defines `Taps`, `Patch` and `Windows`. The patch's loads run `ahead` lines before its cells, by that `Access`.
  /// With `pairs`, the taps are those of the `Interior` of pairs.hpp.
  void describe(Source& source, const Offset& patch, int ahead, std::string_view access, bool pairs = false) const;

 private:
  /// The box of offsets at which one input is read.
  struct Reach {
    Offset low, high;
  };

  const ir::Kernel* kernel_;
  std::vector<Tap> taps_;
  std::map<std::uint64_t, Reach> reaches_;
};

}  // namespace accel::cuda
