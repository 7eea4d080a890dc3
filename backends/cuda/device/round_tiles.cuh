// Several rounds of a stencil on a tile in shared memory, under any boundary rule.
//
// The tile sees the grid as a torus: it holds a core of cells and a halo, which may wrap around any number of times.
// Each cell is computed by the whole stencil, boundary included, at its real index. Wherever that sends a read, the
// tile has a copy of that cell nearby.
//
// A Tile has: threads; cells, for each thread; taps, the reads of the grid; and on each axis side(axis)
// and reach(axis), the farthest that a read goes around the torus. Locate gives the index of each tap.
#pragma once

#include "boxes.cuh"

template <class T, int count>
struct Several {
  T at[count];
};

/// The grid is cut into cores, and the block takes one of those outside the box `cores`. The dynamic shared memory
/// holds two tiles.
template <class Tile, class Locate, class Cell, class Index, class Taps, class T, int rank>
ACCEL_DEVICE void rounds_on_tile(const Parameters& a, Faults& faults, const T* input, const i64 (&extent)[rank],
                                 const i64 (&core)[rank], const Box<rank>& cores, int rounds) {
  constexpr int cells = Tile::cells, taps = Tile::taps, tile_size = Tile::threads * cells;
  T* const tiles = reinterpret_cast<T*>(dynamic_shared());
  i64 corner[rank];
  cores.find_outside(block_index(), corner);
  ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) corner[axis] *= core[axis];
  const auto position_of = [&](const i64(&index)[rank]) {
    i64 flat = 0;
    ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) flat = flat * extent[axis] + index[axis];
    return flat;
  };

  // A cell's last round is the last after which it can still affect the core. Round 0 loads it.
  i64 index[cells][rank];
  int last_round[cells];
  T values[cells] = {};
  ACCEL_UNROLL for (int c = 0; c < cells; ++c) {
    u32 rest = thread_index() + c * Tile::threads;
    last_round[c] = rounds;
    ACCEL_UNROLL for (int axis = rank - 1; axis >= 0; --axis) {
      const int reach = Tile::reach(axis), along = int(rest % Tile::side(axis)) - rounds * reach;
      rest /= Tile::side(axis);
      const int beyond = greater(greater(-along, along + 1 - int(lesser(core[axis], extent[axis] - corner[axis]))), 0);
      const int too_far = reach > 0 ? divide_up<u32>(beyond, greater(reach, 1)) : beyond * (rounds + 1);
      last_round[c] = lesser(last_round[c], rounds - too_far);
      index[c][axis] = ops::wrap_index(corner[axis] + along, extent[axis]);
    }
    if (last_round[c] >= 0) values[c] = load_read_only(input + position_of(index[c]));
  }

  int places[cells][taps];
  ACCEL_UNROLL for (int c = 0; c < cells; ++c) {
    const auto targets = same_bits<Several<i64, taps * rank>>(Locate::at(a, faults, same_bits<Index>(index[c])));
    ACCEL_UNROLL for (int tap = 0; tap < taps; ++tap) {
      int offset = 0;
      ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) {
        const int reach = Tile::reach(axis);
        const i64 straight = targets.at[tap * rank + axis] - index[c][axis];
        const i64 around = straight > reach    ? straight - extent[axis]
                           : straight < -reach ? straight + extent[axis]
                                               : straight;
        offset = offset * Tile::side(axis) + int(around);
      }
      places[c][tap] = thread_index() + c * Tile::threads + offset;
    }
  }

  ACCEL_NO_UNROLL for (int round = 1; round <= rounds; ++round) {
    T* const tile = tiles + round % 2 * tile_size;
    ACCEL_UNROLL for (int c = 0; c < cells; ++c) {
      if (round <= last_round[c] + 1) tile[thread_index() + c * Tile::threads] = values[c];
    }
    sync_block();
    ACCEL_UNROLL for (int c = 0; c < cells; ++c) {
      if (round > last_round[c]) continue;
      Several<T, taps> read;
      ACCEL_UNROLL for (int tap = 0; tap < taps; ++tap) read.at[tap] = tile[places[c][tap]];
      values[c] = Cell::at(a, faults, same_bits<Index>(index[c]), same_bits<Taps>(read)).v0;
    }
  }
  ACCEL_UNROLL for (int c = 0; c < cells; ++c) {
    if (last_round[c] == rounds) a.out0[position_of(index[c])] = values[c];
  }
}
