// The measured constants by which the CPU backend chooses a schedule. Costs are in simple operations, as `survey`
// counts.
#pragma once

#include <accel/detail/primitive.hpp>

#include <cstddef>

namespace accel::cpu {

/// A tile has as many elements as fit in `bytes`: a power of two from 16 to `most`.
struct TileLimit {
  Int bytes, most;
};

/// One table serves all processors.
struct Tuning {
  struct Costs {
    Int read = 2, expensive = 24, loop = 1024;
  } costs;

  TileLimit results{8192, 1024};
  /// A scan or a segmented fold keeps a tile of its totals on the stack, and they may be far wider than its results.
  TileLimit running_totals{32768, 1024};

  struct Transposition {
    Int thinnest = 16;  ///< In a thinner matrix, the caches already make whole lines of the reads.
    Int most_bytes = 32;
    Int narrow_bytes = 4, narrow_side = 64, wide_side = 32;
  } transposition;

  struct Stencil {
    Int lanes = 16, narrow_lanes = 32;
  } stencil;

  struct TemporalBlocking {
    Int deepest = 16;
    Int shallowest = 3;             ///< Two rounds move no less memory together than apart.
    Int bytes_in_flight = 2 << 20;  ///< What the rounds that one thread has in flight may take of the caches.
    Int most_bands_for_thread = 4, band_in_halos = 8, least_advance = 4;
  } temporal_blocking;

  struct Fold {
    Int fewest_rows = 16;  ///< That fill vectors.
    Int jammed_positions = 4;
    Int short_row = 16, longest_flat_row = 128, long_row = 512;
    TileLimit block{8192, 4096}, block_across_rows{16384, 4096};
    TileLimit block_of_short_rows{8192, 512};  ///< Memory lies idle while one is folded, so it is small.
    TileLimit commuting_tile{8192, 512}, ordered_tile{8192, 1024};
  } fold;

  /// A block's operands and totals should stay in the second cache, and a tile's right operands in the first.
  struct Contraction {
    TileLimit side{2048, 256}, depth{512, 128};
  } contraction;

  struct Scan {
    Int short_line = 64;
    Int fewest_lines = 8;  ///< That fill vectors.
    TileLimit chunk{16384, 4096};
  } scan;

  TileLimit segment_chunk{4096, 4096};
  TileLimit filter_chunk{32768, 8192};

  struct Permute {
    Int direct_cost = 24;  ///< Up to here, messages are not worth computing in vectors first.
    Int worth_sharing = 1 << 17, most_private_bytes = 32 << 20;
  } permute;

  struct Sort {
    Int longest_in_network = 1024;  ///< Half as long for keys of 8 bytes. A network takes 64 bytes of stack for each.
    Int fewest_lines = 4, longest_alone = 64;  ///< Fewer lines leave most of its lanes idle.
  } sort;

  /// For each loop over lanes.
  struct Loops {
    Int shortest_run = 8;  ///< A shorter row is not worth a run of its own.
    Int cost_worth_a_gather = 24;
    Int short_body = 16, medium_body = 48;
    Int most_inlined = 128, most_inlined_combiner = 256;
    std::size_t most_versions = 4, most_versioned_nodes = 200;  ///< Of a loop that is cut where tests change.
    int lockstep_lanes = 128, divergent_lanes = 32;
    std::size_t most_lockstep_loops = 12, most_lockstep_nodes = 1500;
    /// The most nodes in one function, as LLVM's time grows with the square of its length.
    std::size_t longest_function = 2000;
    std::size_t nodes_for_each_lane = 48;  ///< For one that a vector has to do lane by lane.
  } loops;
};

}  // namespace accel::cpu
