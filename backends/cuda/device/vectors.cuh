// Vectors: the few consecutive elements that a thread loads and stores at once. skeletons/source.hpp describes the
// generated `Reads` and `Outputs` that these take.
#pragma once

#include "basics.cuh"

template <class T>
ACCEL_DEVICE constexpr T lesser(T x, T y) {
  return y < x ? y : x;
}
template <class T>
ACCEL_DEVICE constexpr T greater(T x, T y) {
  return x < y ? y : x;
}
template <class T>
ACCEL_DEVICE constexpr T divide_up(T x, T y) {
  return (x + y - 1) / y;
}

/// One leaf of a vector.
template <class T, int width>
struct Pack {
  static constexpr int bytes = sizeof(T) * width;
  static constexpr int word_bytes = lesser(bytes & -bytes, 16);
  static constexpr int word_count = bytes / word_bytes;
  using Word = typename WordOfSize<word_bytes>::type;

  T lanes[width];
};

enum class Access {
  by_lane,    ///< Needs no alignment.
  aligned,    ///< To Pack::word_bytes.
  streaming,  ///< Aligned, in global memory, and not expected to be used again.
};

/// Lane k is from[k * direction], where the direction is 1 or -1.
template <int width, Access access, int direction = 1, class T>
ACCEL_DEVICE Pack<T, width> load_pack(const T* from) {
  using P = Pack<T, width>;
  P pack;
  if constexpr (access == Access::by_lane) {
    ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = from[k * direction];
  } else if constexpr (direction < 0) {
    const P forwards = load_pack<width, access>(from - (width - 1));
    ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = forwards.lanes[width - 1 - k];
  } else {
    const auto* source = reinterpret_cast<const typename P::Word*>(from);
    typename P::Word words[P::word_count];
    ACCEL_UNROLL for (int k = 0; k < P::word_count; ++k) {
      words[k] = access == Access::streaming ? load_word_streaming(source + k) : load_word(source + k);
    }
    copy_bytes(&pack, words, sizeof(P));
  }
  return pack;
}

/// As load_pack if `whole`; otherwise the lanes after `last` repeat it.
template <bool whole, int width, Access access, int direction, class T>
ACCEL_DEVICE Pack<T, width> load_lanes(const T* from, int last) {
  if constexpr (whole) {
    return load_pack<width, access, direction>(from);
  } else {
    Pack<T, width> pack;
    ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = from[(k == 0 ? 0 : lesser(k, last)) * direction];
    return pack;
  }
}

template <Access access, class T, int width>
ACCEL_DEVICE void store_pack(T* to, const Pack<T, width>& pack) {
  using P = Pack<T, width>;
  if constexpr (access == Access::by_lane) {
    ACCEL_UNROLL for (int k = 0; k < width; ++k) to[k] = pack.lanes[k];
  } else {
    auto* target = reinterpret_cast<typename P::Word*>(to);
    typename P::Word words[P::word_count];
    copy_bytes(words, &pack, sizeof(P));
    ACCEL_UNROLL for (int k = 0; k < P::word_count; ++k) {
      access == Access::streaming ? store_word_streaming(target + k, words[k]) : store_word(target + k, words[k]);
    }
  }
}

/// The indices first..first + last, with what has been read for them. Lanes after `last` stand for the index
/// first + last once more: they need no mask, read nothing out of range, and can only repeat a real fault.
template <class Reads>
struct Vector {
  i64 outer;
  i64 first;  ///< A multiple of the width.
  int last;
  typename Reads::Packs packs;

  ACCEL_DEVICE int step(int lane) const { return lesser(lane, last); }
};

template <class Reads>
ACCEL_DEVICE Vector<Reads> load_whole(const Parameters& a, i64 outer, i64 first) {
  return {outer, first, Reads::width - 1, Reads::template load<true>(a, outer, first, Reads::width - 1)};
}

/// The vectors at offset, offset + step and so on, among the `count` > 0 indices from `base`, with every load issued
/// before any is waited for. A vector past the end stands for the last one again.
template <class Reads, int depth>
ACCEL_DEVICE void load_vectors(const Parameters& a, i64 outer, i64 base, int offset, int step, int count,
                               Vector<Reads> (&vectors)[depth]) {
  constexpr int width = Reads::width;
  const auto start = [&](int u) { return u32(lesser(offset + u * step, (count - 1) & -width)); };
  if ((count & (width - 1)) == 0 || greater(offset, offset + (depth - 1) * step) + width <= count) {
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) vectors[u] = load_whole<Reads>(a, outer, base + start(u));
  } else {
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      const int last = lesser(count - 1 - int(start(u)), width - 1);
      vectors[u] = {outer, base + start(u), last, Reads::template load<false>(a, outer, base + start(u), last)};
    }
  }
}

template <class Reads>
ACCEL_DEVICE Vector<Reads> load_clamped(const Parameters& a, i64 outer, i64 base, int offset, int count) {
  Vector<Reads> vectors[1];
  load_vectors(a, outer, base, offset, 0, count, vectors);
  return vectors[0];
}

template <class Outputs, class Result>
ACCEL_DEVICE void store_element(const Parameters& a, i64 index, const Result& result) {
  Outputs::each(a, [&](auto* output, auto leaf) { output[index] = result.*leaf; });
}

template <Access access, class T, class Result, int width>
ACCEL_DEVICE void store_leaf(T* to, T Result::* leaf, const Result (&results)[width]) {
  Pack<T, width> pack;
  ACCEL_UNROLL for (int k = 0; k < width; ++k) pack.lanes[k] = results[k].*leaf;
  store_pack<access>(to, pack);
}

/// Stores the first `count` results, which may be none or more than there are, from index `first` on.
template <class Outputs, class Result, int width>
ACCEL_DEVICE void store_vector(const Parameters& a, i64 first, const Result (&results)[width], int count = width) {
  if (count >= width) {
    Outputs::each(a, [&](auto* output, auto leaf) { store_leaf<Outputs::access>(output + first, leaf, results); });
  } else {
    ACCEL_UNROLL for (int k = 0; k < width - 1; ++k) {
      if (k < count) store_element<Outputs>(a, first + k, results[k]);
    }
  }
}
