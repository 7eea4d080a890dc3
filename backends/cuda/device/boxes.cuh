// A box within a grid, and a numbering of what lies outside it.
#pragma once

#include "vectors.cuh"

template <class T, int count>
struct Several {
  T at[count];
};

/// Takes the lowest digit in this base off `number`, whose last digit it is on axis 0.
ACCEL_DEVICE i64 take_digit(i64& number, i64 base, int axis) {
  const i64 rest = axis == 0 ? 0 : i64(u64(number) / u64(base)), digit = number - rest * base;
  number = rest;
  return digit;
}

template <int rank>
struct Box {
  i64 extent[rank], begin[rank], end[rank];

  ACCEL_DEVICE i64 position(const i64 (&index)[rank]) const {
    i64 flat = 0;
    ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) flat = flat * extent[axis] + index[axis];
    return flat;
  }

  /// The numbers run slab by slab: an index is in the slab of the first axis on which it is outside.
  ACCEL_DEVICE void find_outside(i64 number, i64 (&index)[rank]) const {
    const auto choices = [&](int slab, int axis) {
      const i64 inside = end[axis] - begin[axis];
      return axis < slab ? inside : axis == slab ? extent[axis] - inside : extent[axis];
    };
    int slab = 0;
    ACCEL_UNROLL for (int earlier = 0; earlier < rank - 1; ++earlier) {
      i64 cells = 1;
      ACCEL_UNROLL for (int axis = 0; axis < rank; ++axis) cells *= choices(earlier, axis);
      if (slab == earlier && number >= cells) {
        number -= cells;
        ++slab;
      }
    }
    ACCEL_UNROLL for (int axis = rank - 1; axis >= 0; --axis) {
      index[axis] = take_digit(number, choices(slab, axis), axis);
      if (axis < slab) index[axis] += begin[axis];
      if (axis == slab && index[axis] >= begin[axis]) index[axis] += end[axis] - begin[axis];
    }
  }
};
