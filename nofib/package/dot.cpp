// The smallest user of accel: prints the name of each available backend on which a dot product is right.
#include <accel/accel.hpp>

#include <iostream>

int main() {
  using namespace accel::placeholders;
  const accel::Vector<float> xs{1, 2, 3};
  const accel::Vector<float> ys{4, 5, 6};
  for (const std::string& name : accel::Backend::available()) {
    if (run(accel::Backend::named(name), fold(zip_with(xs, ys, _1 * _2), 0, _1 + _2)).value() != 32) return 1;
    std::cout << name << '\n';
  }
}
