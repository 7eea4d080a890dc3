// What a C++ programmer would write in place of accel on a CPU: a plain loop under TBB, and the parallel standard
// algorithm where there is one. Peers get the same inputs and threads, and write into memory that they already hold.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string_view>
#include <vector>

namespace bench::cpu {

using Int = std::int64_t;

struct Input {
  const void* values = nullptr;  ///< The very memory that accel reads.
  std::vector<Int> extents;
};

/// One workload, as its peers see it.
struct Contest {
  std::vector<Input> inputs;
  std::vector<Int> result_extents;
  /// Times `call`, then asks for the checksum of what it computed.
  std::function<void(std::string_view peer, const std::function<void()>& call, const std::function<double()>& checksum)>
      enter;

  template <class T>
  [[nodiscard]] const T* data(std::size_t input) const {
    return static_cast<const T*>(inputs.at(input).values);
  }
  [[nodiscard]] Int extent(std::size_t input, std::size_t axis) const { return inputs.at(input).extents.at(axis); }
  [[nodiscard]] Int size(std::size_t input) const { return product(inputs.at(input).extents); }

  template <class T>
  [[nodiscard]] std::vector<T> room_for_result() const {
    return std::vector<T>(static_cast<std::size_t>(product(result_extents)));
  }

  /// For a `call` that leaves its first result in `result`.
  template <class T>
  void time(std::string_view peer, const std::vector<T>& result, const std::function<void()>& call) const {
    enter(peer, call, [&] {
      double sum = 0;
      for (std::size_t i = 0; i < result.size(); ++i)
        sum += static_cast<double>(result[i]) * static_cast<double>(1 + i % 7);
      return sum;
    });
  }

  static Int product(const std::vector<Int>& extents) {
    return std::accumulate(extents.begin(), extents.end(), Int{1}, std::multiplies<>());
  }
};

using Peers = void (*)(const Contest&);

/// Null for a workload that has none, and for all of them in a build without TBB.
#ifdef BENCH_HAS_CPU_PEERS
Peers peers_of(std::string_view workload);
#else
inline Peers peers_of(std::string_view /*workload*/) { return nullptr; }
#endif

}  // namespace bench::cpu
