// Elements of one or two bytes, mostly in rows that start anywhere: images, masks and samples.
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;
using namespace accel::placeholders;

template <Int length, int axis>
void sum_byte_matrix(Bench& b) {
  b.measure([](auto x) { return sum(x, Axis{axis}); }, rows_of<std::uint8_t>(b, length));
}

void stencil_life(Bench& b) {
  const auto rule = [](auto at) {
    const auto around = at(-1, -1) + at(-1, 0) + at(-1, 1) + at(0, -1) + at(0, 1) + at(1, -1) + at(1, 0) + at(1, 1);
    return cast<std::uint8_t>(around == 3 || (around == 2 && at(0, 0) == 1));
  };
  b.measure([&](auto x) { return stencil(x, boundary::wrap, rule); },
            run(b.backend(), square_of<std::uint8_t>(b, 2 * b.side()) & 1));
}

template <class T, Int length>
void dilate(Bench& b) {
  const auto widest = [](auto at) { return max(max(max(at(-1, 0), at(1, 0)), max(at(0, -1), at(0, 1))), at(0, 0)); };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, widest); }, rows_of<T>(b, length));
}

void grey_of_bytes(Bench& b) {
  const auto grey = [](auto x) {
    const auto colour = [&](int k) { return cast<std::int32_t>(pick(x, k, Axis{1})); };
    return cast<std::uint8_t>((77 * colour(0) + 150 * colour(1) + 29 * colour(2)) >> 8);
  };
  b.measure(grey, rows_of<std::uint8_t>(b, 3));
}

void transpose_odd_bytes(Bench& b) {
  b.measure([](auto x) { return transpose(x); }, square_of<std::uint8_t>(b, 2 * b.side() - 1));
}

template <Int length>
void sobel(Bench& b) {
  const auto edges = [](auto at) {
    const auto cell = [&](int y, int x) { return cast<std::int32_t>(at(y, x)); };
    const auto down = cell(1, -1) + 2 * cell(1, 0) + cell(1, 1) - cell(-1, -1) - 2 * cell(-1, 0) - cell(-1, 1);
    const auto across = cell(-1, 1) + 2 * cell(0, 1) + cell(1, 1) - cell(-1, -1) - 2 * cell(0, -1) - cell(1, -1);
    return cast<std::uint8_t>(min(abs(down) + abs(across), 255));
  };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, edges); }, rows_of<std::uint8_t>(b, length));
}

void blur_bytes(Bench& b) {
  const auto smooth = [](auto at) {
    const auto row = [&](int y) {
      return cast<std::int32_t>(at(y, -1)) + 2 * cast<std::int32_t>(at(y, 0)) + cast<std::int32_t>(at(y, 1));
    };
    return cast<std::uint8_t>((row(-1) + 2 * row(0) + row(1) + 8) >> 4);
  };
  b.measure([&](auto x) { return stencil(x, boundary::clamp, smooth); }, rows_of<std::uint8_t>(b, 4096));
}

void transpose_odd_shorts(Bench& b) {
  b.measure([](auto x) { return transpose(x); }, square_of<std::int16_t>(b, b.side() - 1));
}

template <class T>
void crop_image(Bench& b) {
  b.measure([](auto x) { return drop(x, 3); }, rows_of<T>(b, 1920));
}

void flip_odd_bytes(Bench& b) {
  b.measure([](auto x) { return reverse(x); }, rows_of<std::uint8_t>(b, 1917));
}

void left_channel(Bench& b) {
  b.measure([](auto x) { return pick(x, 0, Axis{1}); }, rows_of<std::int16_t>(b, 2));
}

void maximum_short_rows(Bench& b) {
  b.measure([](auto x) { return maximum(x, Axis{1}); }, rows_of<std::int16_t>(b, 333));
}

}  // namespace

Workloads narrow_variant_workloads() {
  return {
      {"sum_byte_rows", sum_byte_matrix<1001, 1>, "sum_rows"},
      {"sum_byte_columns", sum_byte_matrix<4096, 0>, "sum_columns"},
      {"maximum_short_rows", maximum_short_rows, "sum_rows"},
      {"stencil_life", stencil_life, "stencil_2d"},
      {"stencil_odd_bytes", dilate<std::uint8_t, 32767>, "stencil_2d"},
      {"stencil_odd_image", dilate<std::uint8_t, 1917>, "stencil_2d"},
      {"stencil_odd_shorts", dilate<std::int16_t, 4095>, "stencil_2d"},
      {"sobel_bytes", sobel<16384>, "stencil_2d"},
      {"sobel_odd_bytes", sobel<16383>, "stencil_2d"},
      {"blur_bytes", blur_bytes, "stencil_2d"},
      {"transpose_odd_bytes", transpose_odd_bytes, "transpose"},
      {"transpose_odd_shorts", transpose_odd_shorts, "transpose"},
      {"grey_of_bytes", grey_of_bytes, "saxpy"},
      {"left_channel", left_channel, "saxpy"},
      {"crop_image", crop_image<std::uint8_t>, "saxpy"},
      {"crop_shorts", crop_image<std::int16_t>, "saxpy"},
      {"flip_odd_bytes", flip_odd_bytes, "saxpy"},
  };
}

}  // namespace bench
