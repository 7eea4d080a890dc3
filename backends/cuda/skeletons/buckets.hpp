// Writes and sizes the kernels of device/buckets.cuh.
#pragma once

#include "cuda/generator.hpp"
#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

class Buckets {
 public:
  /// The scatter's own kernel has blocks of `threads`, and `items` elements for each, in vectors of `width`.
  Buckets(ir::Type type, int threads, int items, int width, const Limits& limits);

  [[nodiscard]] bool suit(Int size, Int bins) const;
  /// Adds its kernels to a source with `Body` and `size_of_permute`. Gives the statement with which the scatter's own
  /// kernel, given `votes`, leaves the work to them.
  [[nodiscard]] std::string write(Source& source) const;
  /// Queues its kernels, and gives the `votes`. Nothing if there is no memory for the buckets.
  [[nodiscard]] std::optional<void*> launch(Launcher& launcher, Variant variant, Int size, Int bins) const;

 private:
  [[nodiscard]] Int tile() const { return Int{threads_} * items_; }
  [[nodiscard]] Int entry_bytes() const { return size_of(type_) <= 4 ? 8 : 16; }
  /// The entries of shared memory for each bucket.
  [[nodiscard]] Int staged() const { return tile() / count_ * 3 / 2; }
  [[nodiscard]] std::size_t shared_bytes() const { return count_ * staged() * entry_bytes(); }

  ir::Type type_;
  Limits limits_;
  int threads_, items_, width_;
  int count_, probes_;
};

}  // namespace accel::cuda
