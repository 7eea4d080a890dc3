// A scan of consecutive elements in one pass. Rows, restarts and the padding of the last tile are all just heads.
#pragma once

#include "tiles.cuh"

/// Finds the starts of rows within a tile by one multiplication for each element.
template <int tile>
class RowStarts {
 public:
  ACCEL_DEVICE RowStarts(i64 base, i64 length) {
    const i64 into = i64(u64(base) % u64(length));
    const u32 next = u32(lesser(into == 0 ? 0 : length - into, i64(tile)));
    // Any period beyond the tile gives the same starts within it.
    const u32 period = u32(lesser(length, i64(2 * tile)));
    inverse_ = ~0u / period + 1;
    phase_ = period - next;
  }

  /// Lemire, Kaser and Kurz's test of divisibility, exact for numbers below 2^16.
  ACCEL_DEVICE bool at(int offset) const { return (phase_ + offset) * inverse_ <= inverse_ - 1; }

 private:
  static_assert(3 * tile <= 1 << 16);
  u32 inverse_, phase_;
};

/// `Split` takes what `Elements` gives apart into a value and a flag to restart. A scan from the right goes through the
/// same tiles and vectors backwards, so they stay aligned.
template <class Elements, class Split, class Combiner, class Results, class Outputs, int threads, int depth, bool rows,
          bool from_right>
ACCEL_DEVICE void scan_tiles(const Parameters& a, Faults& faults, i64 size, i64 length, i64 ahead, u32* counter,
                             Status<typename Combiner::Value>* statuses) {
  using Op = Directed<Combiner, from_right>;
  using Value = typename Op::Value;
  using Reads = typename Elements::Reads;
  constexpr int width = Reads::width;
  using Heads = Flags<depth * width>;
  constexpr int tile = threads * depth * width;
  constexpr bool segmented = rows || from_right || Split::has_flag || !Combiner::harmless;
  constexpr int direction = from_right ? -1 : 1;
  constexpr int step = direction * warp_size * width;

  const i64 tiles = divide_up(size, i64(tile));
  const i64 number = take_ticket(counter);
  if (number >= tiles) return;
  const i64 base = (from_right ? tiles - 1 - number : number) * tile;
  const int count = int(lesser(size - base, i64(tile)));
  const int forwards = (warp_index() * depth * warp_size + lane_index()) * width;
  const int offset = from_right ? tile - width - forwards : forwards;

  Vector<Reads> vectors[depth];
  load_vectors(a, 0, base, offset, step, count, vectors);
  prefetch_tile<Reads, threads, depth>(a, base + direction * ahead * tile, size);

  // From the right, a run starts just before a row does, and at the last element.
  const RowStarts<tile> starts(base + (from_right ? 1 : 0), rows ? length : 1);
  WarpScan<Op, depth, width, segmented> scan;
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    const int at = offset + u * step;
    ACCEL_UNROLL for (int k = 0; k < width; ++k) {
      const int lane = from_right ? width - 1 - k : k;
      const auto element = Elements::at(a, faults, vectors[u], lane);
      scan.items.set(u * width + k, Split::value(element));
      if (Split::flag(element) || (rows && starts.at(at + lane))) scan.heads |= Heads(1) << (u * width + k);
    }
  }
  const int unpadded = from_right && number == 0 ? count - 1 : count;
  if ((from_right || !Combiner::harmless) && unpadded < tile) {
    ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
      const int real = unpadded - offset - u * step;
      const u32 padding = from_right ? lanes_from<width>(0) ^ lanes_from<width>(width - real) : lanes_from<width>(real);
      scan.heads |= Heads(padding) << u * width;
    }
  }
  faults.publish();

  Value prefix = scan.survey(a, faults);
  const bool continues = chain_warps<Op, threads>(a, faults, {statuses, number, number == tiles - 1}, scan.has_head(),
                                                  segmented && (scan.heads & 1) != 0, prefix, [] {});

  Vector<typename Results::Reads> again[depth];
  load_vectors(a, 0, base, offset, step, count, again);
  ACCEL_UNROLL for (int u = 0; u < depth; ++u) {
    const int at = offset + u * step;
    Value inclusive[width], preceding[width];
    scan.finish(a, faults, u, prefix, continues, inclusive, preceding);
    typename Results::Result results[width] = {};
    ACCEL_UNROLL for (int lane = 0; lane < width; ++lane) {
      const int k = from_right ? width - 1 - lane : lane;
      if (Results::harmless || at + lane < count) {
        results[lane] = Results::at(a, faults, again[u], lane, inclusive[k], preceding[k]);
      }
    }
    store_vector<Outputs>(a, base + offset + u * step, results, count - at);
  }
}
