// Writes results. Large ones go around the cache, which saves reading each line before it is overwritten.
#pragma once

#include "record.hpp"

namespace accel::cpu {

ACCEL_OUTLINED inline void stream_bytes(char* to, const char* from, i64 bytes) {
  using Line = char __attribute__((vector_size(cache_line)));
  i64 done = min(i64(-u64(to) % cache_line), bytes);
  if (done != 0) __builtin_memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) {
    Line line;
    __builtin_memcpy(&line, from + done, cache_line);
    __builtin_nontemporal_store(line, reinterpret_cast<Line*>(to + done));
  }
  if (done != bytes) __builtin_memcpy(to + done, from + done, bytes - done);
}

/// One thread's way to the outputs, which have `size` elements.
template <class Record>
class Output {
 public:
  using Columns = typename Record::Columns;

  ACCEL_FN Output(const Host& host, const Columns& columns, i64 size)
      : columns_(columns), streams_(Record::bytes_for(size) > host.cache_bytes) {}
  Output(const Output&) = delete;
  /// Streamed stores are not ordered with the ordinary ones that tell other threads that they are done.
  ACCEL_FN ~Output() {
    if (streams_) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  }

  ACCEL_FN void put(i64 first, const Columns& values, i64 n) const {
    if (!streams_) return copy(columns_.from(first), values, n);
    columns_.from(first).each(values, [n](auto* to, auto* from) {
      stream_bytes(reinterpret_cast<char*>(to), reinterpret_cast<const char*>(from), n * i64(sizeof *from));
    });
  }

  /// Has `fill(first, count, columns)` make each tile of begin..end-1. With `in_place`, each lane reads the element
  /// that it replaces, so that is in the cache already.
  template <i64 tile, class Fill>
  ACCEL_FN void write(i64 begin, i64 end, bool in_place, const Fill& fill) const {
    Tile<Record, tile> staged;
    const bool stages = streams_ && !in_place;
    for (i64 first = begin; first < end; first += tile) {
      const i64 n = min(tile, end - first);
      fill(first, n, stages ? staged.columns() : columns_.from(first));
      if (stages) put(first, staged.columns(), n);
    }
  }

 private:
  Columns columns_;
  bool streams_;
};

/// Makes all `size` outputs of a kernel in parallel, in tiles whose bounds do not depend on the threads.
template <class K, class Fill>
ACCEL_FN void write_all(const K& k, i64 size, bool in_place, const Fill& fill) {
  k.parallel(divide_up(size, K::tile), K::tile * K::cost, [&](i64 begin, i64 end) {
    const Output<typename K::Result> output(k.host, k.outputs(), size);
    output.template write<K::tile>(begin * K::tile, min(end * K::tile, size), in_place, fill);
  });
}

/// The map skeleton. K has size(), outputs(), in_place() and values(first, n, out).
template <class K>
ACCEL_FN void run_map(const K& k) {
  write_all(k, k.size(), k.in_place(), [&](i64 first, i64 n, const auto& out) { k.values(first, n, out); });
}

}  // namespace accel::cpu
