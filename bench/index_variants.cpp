// Maps that move their elements: thin and batched transposes, shifts, joins and gathers of rows.
#include <algorithm>
#include <cstdint>

#include "inputs.hpp"

namespace bench {
namespace {

using namespace accel;

void transpose_matrix(Bench& b, Int rows, Int columns) {
  b.measure([](auto x) { return transpose(x); }, filled<float>(b, Shape{rows, columns}));
}
template <Int columns>
void transpose_tall(Bench& b) {
  transpose_matrix(b, b.length() / columns, columns);
}
template <Int rows>
void transpose_wide(Bench& b) {
  transpose_matrix(b, rows, b.length() / rows);
}

void swap_axes(Bench& b, const Shape<3>& shape, Int first, Int second) {
  b.measure([&](auto x) { return transpose(x, Axis{first}, Axis{second}); }, filled<float>(b, shape));
}
template <Int first, Int second>
void transpose_cube(Bench& b) {
  const Int side = b.scaled(600, 3);
  swap_axes(b, Shape{side, side, side}, first, second);
}
void transpose_small_batches(Bench& b) { swap_axes(b, Shape{b.length() / 256, 10, 24}, 1, 2); }

void roll_bytes(Bench& b) {
  b.measure([](auto x) { return roll(x, 5); }, numbers<std::uint8_t>(b, 1));
}

void difference_bytes(Bench& b) {
  b.measure([](auto x) { return drop(x, 1) - take(x, x.size() - 1); }, numbers<std::uint8_t>(b, 1));
}

void reverse_odd(Bench& b) {
  b.measure([](auto x) { return reverse(x); }, square_of<float>(b, b.side() - 1));
}

void concat_odd(Bench& b) {
  b.measure([](auto x, auto y) { return concat(x, y); }, square_of<float>(b, b.side() - 1),
            square_of<float>(b, b.side() - 1));
}

void pad_mirrored(Bench& b) {
  b.measure([](auto x) { return pad(x, 3, boundary::mirror); }, square_of<float>(b, b.side()));
}

void add_row_odd(Bench& b) {
  b.measure([](auto x) { return x + replicate(pick(x, 0, Axis{0}), x.extent(0), Axis{0}); },
            square_of<float>(b, b.side() - 1));
}

void upsample(Bench& b) {
  const auto doubled = [](auto x) {
    return backpermute(x, std::tuple{2 * x.extent(0), 2 * x.extent(1)},
                       [](auto i, auto j) { return std::tuple{i / 2, j / 2}; });
  };
  b.measure(doubled, square_of<float>(b, b.side() / 2));
}

void sliced_laplacian(Bench& b) {
  const auto laplacian = [](auto x) {
    const auto from = [&](int i, int j) {
      return slice(slice(x, i, x.extent(0) - 2 + i, Axis{0}), j, x.extent(1) - 2 + j);
    };
    return from(0, 1) + from(2, 1) + from(1, 0) + from(1, 2) - 4 * from(1, 1);
  };
  b.measure(laplacian, square_of<float>(b, b.side()));
}

void crop_bytes(Bench& b) {
  b.measure([](auto x) { return drop(x, 3); }, square_of<std::uint8_t>(b, b.side() * 2));
}

void gather_rows(Bench& b) {
  const Int rows = b.length() / 256;
  const auto chosen = [](auto x, auto which) {
    return backpermute(x, x.shape(), [&](auto i, auto j) { return std::tuple{which(i), j}; });
  };
  b.measure(chosen, filled<float>(b, Shape{rows, 256}), keys(b, rows, 2, rows));
}

}  // namespace

Workloads index_variant_workloads() {
  return {
      {"transpose_3_columns", transpose_tall<3>, "transpose"},
      {"transpose_10_columns", transpose_tall<10>, "transpose"},
      {"transpose_33_columns", transpose_tall<33>, "transpose"},
      {"transpose_3_rows", transpose_wide<3>, "transpose"},
      {"transpose_12_rows", transpose_wide<12>, "transpose"},
      {"transpose_17_rows", transpose_wide<17>, "transpose"},
      {"transpose_batches", transpose_cube<1, 2>, "transpose"},
      {"transpose_outer", transpose_cube<0, 1>, "transpose"},
      {"transpose_ends", transpose_cube<0, 2>, "transpose"},
      {"transpose_small_batches", transpose_small_batches, "transpose"},
      {"roll_bytes", roll_bytes, "saxpy"},
      {"difference_bytes", difference_bytes, "saxpy"},
      {"reverse_odd", reverse_odd, "saxpy"},
      {"concat_odd", concat_odd, "saxpy"},
      {"pad_mirrored", pad_mirrored, "saxpy"},
      {"add_row_odd", add_row_odd, "saxpy"},
      {"upsample", upsample, "saxpy"},
      {"sliced_laplacian", sliced_laplacian, "saxpy"},
      {"crop_bytes", crop_bytes, "saxpy"},
      {"gather_rows", gather_rows, "saxpy"},
  };
}

}  // namespace bench
