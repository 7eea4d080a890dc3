// Elements of several leaves, and tiles of them, which are stored leaf by leaf so that loops over them vectorise.
#pragma once

#include "launch.hpp"

#define ACCEL_LEAF_VALUE(type, name) type name;
#define ACCEL_LEAF_POINTER(type, name) type* name;
#define ACCEL_LEAF_GET(type, name) name[i],
#define ACCEL_LEAF_SET(type, name) name[i] = element.name;
#define ACCEL_LEAF_FROM(type, name) name + i,
#define ACCEL_LEAF_EACH(type, name) visit(name, other.name);
#define ACCEL_LEAF_BYTES(type, name) +padded(n* i64(sizeof(type)))
#define ACCEL_LEAF_CARVE(type, name) cut<type>(memory, n),

/// `LEAVES(X)` calls `X(type, name)` for each leaf. The destructor keeps Clang from passing two leaves as one
/// small vector or integer, after which no loop over them would vectorise.
#define ACCEL_DEFINE_RECORD(Name, LEAVES)                                                           \
  struct Name {                                                                                     \
    LEAVES(ACCEL_LEAF_VALUE)                                                                        \
    ACCEL_FN ~Name() {}                                                                             \
    struct Columns {                                                                                \
      LEAVES(ACCEL_LEAF_POINTER)                                                                    \
      ACCEL_FN Name get(i64 i) const { return {LEAVES(ACCEL_LEAF_GET)}; }                           \
      ACCEL_FN void set(i64 i, const Name& element) const {LEAVES(ACCEL_LEAF_SET)} ACCEL_FN Columns \
          from(i64 i) const {                                                                       \
        return {LEAVES(ACCEL_LEAF_FROM)};                                                           \
      }                                                                                             \
      template <class Visit>                                                                        \
      ACCEL_FN void each(const Columns& other, const Visit& visit) const {                          \
        LEAVES(ACCEL_LEAF_EACH)                                                                     \
      }                                                                                             \
    };                                                                                              \
    static constexpr i64 bytes_for(i64 n) { return 0 LEAVES(ACCEL_LEAF_BYTES); }                    \
    ACCEL_FN static Columns carve(char* memory, i64 n) { return {LEAVES(ACCEL_LEAF_CARVE)}; }       \
  }

namespace accel::cpu {

constexpr i64 cache_line = 64;

/// The spare line keeps columns whose length is a power of two out of each other's cache sets.
constexpr i64 padded(i64 bytes) { return (bytes + 2 * cache_line - 1) / cache_line * cache_line; }

template <class T>
ACCEL_FN T* cut(char*& memory, i64 n) {
  T* const column = reinterpret_cast<T*>(memory);
  memory += padded(n * i64(sizeof(T)));
  return column;
}

template <class Record, i64 n>
struct Tile {
  alignas(cache_line) char memory[Record::bytes_for(n) + 1];

  ACCEL_FN typename Record::Columns columns() { return Record::carve(memory, n); }
};

template <class T>
ACCEL_FN void swap(T& a, T& b) {
  const T first = a;
  a = b;
  b = first;
}

template <class Columns>
ACCEL_FN void copy(const Columns& to, const Columns& from, i64 n) {
  to.each(from, [n](auto* target, auto* source) { __builtin_memcpy(target, source, n * sizeof *source); });
}

template <class Columns>
ACCEL_FN void clear(const Columns& columns, i64 n) {
  columns.each(columns, [n](auto* column, auto*) { __builtin_memset(column, 0, n * sizeof *column); });
}

}  // namespace accel::cpu
