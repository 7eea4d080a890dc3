// The Fourier transform of a line of any length, in double precision: radix 2, and Bluestein's convolution for the
// other lengths.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <numbers>
#include <vector>

namespace accel::interpreter {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;

/// exp(-2 pi i k / n), exact at each quarter turn.
inline Complex root_of_unity(std::size_t k, std::size_t n) {
  constexpr std::array<Complex, 4> quarter_turns{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
  const double rest = static_cast<double>(4 * k % n) / static_cast<double>(n);
  return quarter_turns[4 * k / n] * std::polar(1.0, -std::numbers::pi / 2 * rest);
}

/// The forward transform of one length.
class LineTransform {
 public:
  explicit LineTransform(std::size_t length)
      : padded_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 1)) {
    for (std::size_t k = 0; k < padded_ / 2; ++k) roots_.push_back(root_of_unity(k, padded_));
    if (padded_ == length) return;
    kernel_.resize(padded_);
    for (std::size_t k = 0, square = 0; k < length; square = (square + 2 * k + 1) % (2 * length), ++k) {
      chirp_.push_back(root_of_unity(square, 2 * length));
      kernel_[k] = kernel_[(padded_ - k) % padded_] = std::conj(chirp_[k]) / static_cast<double>(padded_);
    }
    radix_two(kernel_);
  }

  void operator()(Signal& line) const {
    if (chirp_.empty()) {
      radix_two(line);
      return;
    }
    for (std::size_t k = 0; k < chirp_.size(); ++k) line[k] *= chirp_[k];
    line.resize(padded_);
    radix_two(line);
    // Conjugating before and after makes the second transform the inverse.
    for (std::size_t k = 0; k < padded_; ++k) line[k] = std::conj(line[k] * kernel_[k]);
    radix_two(line);
    line.resize(chirp_.size());
    for (std::size_t k = 0; k < chirp_.size(); ++k) line[k] = std::conj(line[k]) * chirp_[k];
  }

 private:
  /// Stockham's order, which needs no bit reversal.
  void radix_two(Signal& line) const {
    Signal next(padded_);
    const std::size_t half = padded_ / 2;
    for (std::size_t stride = 1; stride < padded_; stride *= 2) {
      for (std::size_t group = 0; group < half; group += stride) {
        for (std::size_t k = group; k < group + stride; ++k) {
          next[group + k] = line[k] + line[k + half];
          next[group + k + stride] = (line[k] - line[k + half]) * roots_[group];
        }
      }
      line.swap(next);
    }
  }

  std::size_t padded_;
  Signal roots_, chirp_, kernel_;
};

}  // namespace accel::interpreter
