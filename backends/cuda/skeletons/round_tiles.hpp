// Writes and sizes the kernel of device/round_tiles.cuh.
#pragma once

#include <optional>

#include "cuda/generator.hpp"
#include "cuda/skeletons/box.hpp"
#include "cuda/skeletons/round_state.hpp"

namespace accel::cuda {

class RoundTiles {
 public:
  static constexpr Int longest_axis = (Int{1} << 30) - 1;

  /// Nothing unless each read of the state stays near its cell, and there are few.
  static std::optional<RoundTiles> find(const RoundState& state, const Limits& limits);

  /// The most that a tile has room for.
  [[nodiscard]] Int most_rounds() const { return most_rounds_; }
  /// The extents of a tile's core.
  [[nodiscard]] std::vector<Int> core(std::span<const Int> extents, Int rounds) const;
  /// An estimate of the multiprocessors' clock cycles for one launch over the whole grid.
  [[nodiscard]] Int cycles(std::span<const Int> extents, Int rounds) const;
  /// The grid, counted in cores.
  static Box cut(std::span<const Int> extents, std::span<const Int> core);

  [[nodiscard]] std::string source() const;
  /// Computes the cores outside the box.
  void launch(Launcher& launcher, Variant variant, std::span<const Int> extents, std::span<const Int> core,
              const Box& cores, Int rounds) const;

 private:
  bool find_reaches();
  void shape_tile();

  RoundState state_;
  Limits limits_;
  ir::Ids reads_;
  ir::Ids positions_, coordinates_;  ///< The places that the reads go to, and the indices of each in turn.
  std::vector<Int> reaches_, sides_;
  int threads_ = 0, cells_ = 0;
  Int most_rounds_ = 0, cycles_of_warp_ = 0;
};

}  // namespace accel::cuda
