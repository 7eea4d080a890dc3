// The workloads' inputs: hashes of positions, which every peer can make for itself.
#pragma once

#include <accel/accel.hpp>

#include <cstdint>

#include "harness.hpp"

namespace bench {

accel::Exp<std::uint32_t> hash(const accel::Exp<Int>& position, std::uint32_t seed);

accel::Vector<std::uint32_t> hashes(const Bench& bench, Int n, std::uint32_t seed);
/// In [0, 1).
accel::Vector<float> uniforms(const Bench& bench, Int n, std::uint32_t seed);
/// In 0..bound-1.
accel::Vector<std::int32_t> keys(const Bench& bench, Int n, std::uint32_t seed, Int bound);
accel::Matrix<float> grid(const Bench& bench, Int height, Int width);
/// The offsets of `count` segments: most are shorter than 64, and one in 4096 is `longest` long.
accel::Vector<std::int32_t> skewed_offsets(const Bench& bench, Int count, std::int32_t longest);

}  // namespace bench
