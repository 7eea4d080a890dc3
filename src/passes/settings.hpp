// All that a plan depends on, besides the program's structure.
#pragma once

#include <accel/detail/primitive.hpp>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "analysis/extents.hpp"

namespace accel::passes {

/// A way to run a contraction that pays only at some extents.
struct ProductRoute {
  enum Kind : std::uint8_t { blas, tiles, aligned_copies, jammed_loops };

  ir::Id product = ir::no_id;  ///< Its node, as `route_products` finds the module.
  Kind kind = blas;

  auto operator<=>(const ProductRoute&) const = default;
};

/// What the planner does unless a run's extents turn out not to suit it.
struct Choices {
  bool assumes_shapes = true;  ///< See host_scalars.hpp.
  bool fuse_rows = true;       ///< Row kernels may be used.
  bool fuse_columns = true;    ///< They may fold columns too.
  ir::Ids large_updates{};     ///< The nodes of the program that replace too much to do it in place, in rising order.
  std::set<ProductRoute> large_products{};

  auto operator<=>(const Choices&) const = default;
};

enum class Choice : std::uint8_t { shapes, fused_rows, fused_columns, small_update, thin_product };

/// A condition on a run's extents. Unless it holds, the plan is made again with another choice.
struct Precondition {
  ir::Id condition = ir::no_id;
  Choice choice = Choice::shapes;
  ir::Id update = ir::no_id;  ///< The node that is then a large update.
  ProductRoute product{};     ///< The route that a product then takes.
};

struct Settings {
  /// For each of the program's scalars, the value to compile in, if any.
  std::vector<std::optional<detail::Bits>> baked;
  /// Floats that are taken from an earlier position with the same value, so that what is computed from them is shared.
  std::map<std::size_t, std::size_t> repeats;
  bool bounds_checks = true;
  bool fast_math = false;
  bool fuse = true;
  bool checked = false;  ///< The results will be compared with the interpreter's.
  bool fused_multiply_add = true;
  bool has_memory_limit = false;
  bool has_register_tiles = false;  ///< The device computes once what the results of one thread share.
  bool has_tensor_tiles = false;    ///< Its tiles of 16-bit floats run on tensor cores.
  bool has_few_threads = false;     ///< So that a few tiles keep it busy.
  Choices choices;
  /// The nodes of the program for which a first plan copied a whole array, as a later step read the old one.
  std::set<ir::Id> copied_updates{};
  std::vector<std::size_t> never_one;  ///< The positions of scalars that are known not to be 1, in rising order.
  std::vector<std::uint32_t> true_conditions;  ///< The nodes of the program that are known to hold, in rising order.
  analysis::InputShapes input_shapes;
  /// Whether the device has a library for products of this type. Asking may load it. Null if there is no device.
  std::function<bool(ir::Type)> has_blas{};
};

}  // namespace accel::passes
