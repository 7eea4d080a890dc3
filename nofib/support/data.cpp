// The lists of sizes, and the random number generator.
#include "support/data.hpp"

namespace nofib {

const std::vector<Int>& edge_sizes() {
  static const auto sizes = [] {
    std::vector<Int> list{0, 1, 2, 3};
    for (const Int edge : {16, 32, 64, 128, 256, 512, 1024, 2048, 3072, 4096, 8192, 16384}) {
      list.insert(list.end(), {edge - 1, edge, edge + 1});
    }
    list.push_back(70001);
    return list;
  }();
  return sizes;
}

const std::vector<Int>& few_sizes() {
  static const std::vector<Int> sizes{0, 1, 2, 33, 1024, 1025, 17011};
  return sizes;
}

const std::vector<accel::Shape<2>>& matrix_shapes() {
  using accel::Shape;
  static const std::vector<Shape<2>> shapes{Shape{0, 0},    Shape{0, 5},    Shape{5, 0},    Shape{1, 1},
                                            Shape{1, 1025}, Shape{1025, 1}, Shape{2, 3},    Shape{33, 32},
                                            Shape{31, 257}, Shape{64, 64},  Shape{1500, 3}, Shape{130, 17},
                                            Shape{5, 1024}, Shape{3, 9001}, Shape{4100, 4}};
  return shapes;
}

const std::vector<std::vector<int>>& length_patterns() {
  static const auto patterns = [] {
    std::vector<int> skewed = random_between(600, 0, 2);
    skewed[333] = 20000;
    std::vector<int> gap(9000, 0);
    gap.front() = gap.back() = 5;
    return std::vector<std::vector<int>>{{},
                                         {0},
                                         {0, 0, 0},
                                         {1},
                                         {0, 0, 3, 0, 2, 0, 0},
                                         {4097},
                                         std::vector<int>(2049, 1),
                                         random_between(1500, 0, 7),
                                         random_between(40, 0, 300),
                                         {32, 32, 64, 128, 256, 512, 1024, 0, 2048, 4096, 1, 1023},
                                         skewed,
                                         gap};
  }();
  return patterns;
}

uint64_t Random::bits() {
  uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

}  // namespace nofib
