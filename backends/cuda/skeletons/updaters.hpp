// Chooses how a permute's operator is made atomic, and writes that Updater of device/updaters.cuh.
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

  /// Whether the operator takes its leaves together.
  [[nodiscard]] bool is_whole() const { return leaves_.empty(); }
  /// Of each bin. Where only updates that change a slot are slow, more copies would make more of those.
  [[nodiscard]] int most_copies() const { return is_whole() && selects_ ? (fits_word_ ? 1 : 8) : 32; }
  /// One of the Updates of device/permute.cuh.
  [[nodiscard]] const char* kind_of_updates() const;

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
  bool fits_word_ = false;
  bool selects_ =
      true;  ///< Each leaf of a result is that of an operand, so few updates change a slot that has seen many.
};

}  // namespace accel::cuda
