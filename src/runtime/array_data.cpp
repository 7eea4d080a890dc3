// Stored arrays, as the front end makes, reads and uses them.
#include "runtime/array_data.hpp"

#include <accel/error.hpp>
#include <algorithm>

#include "ir/term.hpp"

namespace accel::detail {
namespace {

Int element_count(std::span<const Int> extents) {
  const bool is_empty = std::find(extents.begin(), extents.end(), 0) != extents.end();
  Int count = is_empty ? 0 : 1;
  for (const Int extent : extents) {
    if (extent < 0) throw ShapeError("Array: the extent " + std::to_string(extent) + " is negative");
    if (__builtin_mul_overflow(count, extent, &count)) throw ShapeError("Array: the size overflows Int");
  }
  return count;
}

std::shared_ptr<TermNode> outside_value(Op op, Type type, std::size_t part, const ArrayHandle& source) {
  auto node = std::make_shared<TermNode>();
  node->op = op;
  node->type = type;
  node->imm = part;
  node->source = source;
  return node;
}

void add_extent(ArrayTerm& term, Int value, const ArrayHandle& source) {
  const auto extent = outside_value(Op::argument, Type::i64, term.extents.size(), source);
  extent->value = static_cast<Bits>(value);
  term.size = term.size ? ir::make_term(Op::multiply, Type::i64, {term.size, extent}) : extent;
  term.extents.push_back(extent);
}

void add_leaf(ArrayTerm& term, Type type, const ArrayHandle& source) {
  const auto leaf = outside_value(Op::input, type, term.leaves.size(), source);
  leaf->is_array = true;
  leaf->operands = {term.size};
  term.leaves.push_back(leaf);
}

}  // namespace

ArrayData::ArrayData(std::vector<Int> extents, std::vector<Leaf> leaves, runtime::CompletionPtr completion,
                     LateExtents late)
    : extents_(std::move(extents)),
      leaves_(std::move(leaves)),
      completion_(std::move(completion)),
      late_(std::move(late)),
      has_extents_(!late_) {}

void ArrayData::find_extents() {
  if (has_extents_) return;
  const std::lock_guard lock(mutex_);
  if (has_extents_) return;
  try {
    completion_->wait();
    const std::vector<Int> found = late_();
    std::copy(found.begin(), found.end(), extents_.begin());
  } catch (const Error&) {
    late_error_ = std::current_exception();
  }
  late_ = nullptr;
  has_extents_ = true;
}

std::span<const Int> ArrayData::extents() {
  find_extents();
  if (late_error_) std::rethrow_exception(late_error_);
  return extents_;
}

std::span<const Int> ArrayData::extents_or_zeros() {
  find_extents();
  return extents_;
}

void ArrayData::wait() {
  if (completion_) completion_->wait();
  extents();
}

void ArrayData::throw_if_failed() {
  if (completion_ && (completion_->has_failed() || has_extents_)) {
    if (completion_->has_failed()) completion_->wait();
    extents();
  }
}

ArrayHandle make_array(std::span<const Int> extents, std::span<const Type> leaves) {
  const Int count = element_count(extents);
  std::vector<ArrayData::Leaf> stored;
  stored.reserve(leaves.size());
  for (const Type type : leaves) {
    stored.push_back(
        {type, std::make_shared<runtime::Storage>(runtime::allocate_host(runtime::bytes_for(count, type)))});
  }
  return std::make_shared<ArrayData>(std::vector(extents.begin(), extents.end()), std::move(stored));
}

void* leaf_to_fill(const ArrayHandle& array, std::size_t leaf) { return array->leaves()[leaf].storage->on_host(); }

std::span<const Int> extents_of(const ArrayHandle& array) { return array->extents(); }

const void* host_leaf(const ArrayHandle& array, std::size_t leaf) {
  array->wait();
  return array->leaves()[leaf].storage->on_host();
}

void copy_leaf(const ArrayHandle& array, std::size_t leaf, Int first, Int count, void* destination) {
  array->wait();
  const auto& [type, storage] = array->leaves()[leaf];
  storage->read(runtime::bytes_for(first, type), runtime::bytes_for(count, type), destination);
}

bool is_ready(const ArrayHandle& array) { return !array->completion() || array->completion()->ready(); }

void wait_for(const ArrayHandle& array) { array->wait(); }

ArrayTerm use_array(const ArrayHandle& array) {
  ArrayTerm term;
  for (const Int extent : array->extents_or_zeros()) add_extent(term, extent, array);
  if (!term.size) term.size = ir::make_constant(Type::i64, 1);
  for (const ArrayData::Leaf& leaf : array->leaves()) add_leaf(term, leaf.type, array);
  return term;
}

ArrayTerm array_placeholder(std::size_t rank, std::span<const Type> leaves) {
  ArrayTerm term;
  for (std::size_t axis = 0; axis < rank; ++axis) add_extent(term, 0, nullptr);
  if (!term.size) term.size = ir::make_constant(Type::i64, 1);
  for (const Type type : leaves) add_leaf(term, type, nullptr);
  return term;
}

Term scalar_placeholder(Type type) { return outside_value(Op::argument, type, 0, nullptr); }

}  // namespace accel::detail
