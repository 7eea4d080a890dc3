// Chooses how a permute's operator is made atomic, and writes that Updater of device/permute.cuh.
#pragma once

#include <string>
#include <vector>

#include "cuda/skeletons/source.hpp"

namespace accel::cuda {

class UpdaterChoice {
 public:
  /// The most elements that one block may see, so that counts fit the narrow slots that they are given.
  static constexpr Int most_elements_in_block = Int{1} << 27;

  /// The permute has a combiner.
  UpdaterChoice(const ir::Graph& graph, const ir::PermuteKernel& permute);

  /// The shared memory of one slot: a multiple of 4.
  [[nodiscard]] Int slot_bytes() const { return slot_bytes_; }

  /// Defines what the updater needs beside `Value` and `Combine`. Returns the declaration of `updater`, which uses
  /// `slots` and `locks`.
  std::string declare(Source& source) const;

 private:
  struct Leaf {
    ir::Type type, held;
    ir::Op op;
  };

  std::vector<Leaf> leaves_;  ///< Empty unless they combine independently.
  std::size_t leaf_count_;
  Int slot_bytes_ = 0;
  bool swappable_;
};

}  // namespace accel::cuda
