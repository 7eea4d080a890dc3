// Moves whole arrays between the host and the ranks.
#include "mpi/device.hpp"

#include <accel/error.hpp>

#include "mpi/fetch.hpp"
#include "mpi/run.hpp"
#include "mpi/tapes.hpp"
#include "runtime/environment.hpp"
#include "runtime/ranks.hpp"

namespace accel::mpi {
namespace {

std::size_t longest_message() {
  constexpr std::uint64_t most = std::numeric_limits<int>::max();
  return std::clamp<std::uint64_t>(runtime::environment_number("ACCEL_MPI_MESSAGE_BYTES", 1U << 30U), 1, most);
}

Int fewest_split() {
  constexpr std::uint64_t most = std::numeric_limits<Int>::max();
  return static_cast<Int>(
      std::clamp<std::uint64_t>(runtime::environment_number("ACCEL_MPI_SPLIT", 1U << 16U), 2, most));
}

Agreement agree(Transport& transport, const runtime::Heap& local) {
  const std::size_t memory = local.capacity(0) / (local.is_host() ? transport.placement().neighbours : 1);
  const bool sends_from_device =
      !local.is_host() && runtime::environment_flag("ACCEL_MPI_CUDA_AWARE", transport.is_cuda_aware());
  std::array<std::int64_t, 2> negated{-static_cast<std::int64_t>(memory), sends_from_device ? -1 : 0};
  transport.maximise(negated);
  return {static_cast<std::size_t>(-negated[0]), negated[1] != 0};
}

class SpreadArrays final : public runtime::Ranks {
 public:
  explicit SpreadArrays(Member& member) : member_(member) {}

  [[nodiscard]] int rank() const override { return member_.group.rank(); }
  [[nodiscard]] const std::shared_ptr<runtime::Heap>& local_heap() const override { return member_.heap; }
  [[nodiscard]] std::uint64_t bytes_exchanged() const override { return member_.group.bytes_sent(); }

  runtime::BufferPtr allocate(std::size_t bytes, std::size_t limit) override {
    return member_.table->add(std::make_shared<Leaf>(Leaf{static_cast<Int>(bytes), limit}));
  }

  void scatter(void* array, const void* source, Int rows, std::size_t element_bytes) override {
    const LeafPtr leaf = member_.table->leaf_at(array);
    const auto* const bytes = static_cast<const char*>(source);
    std::optional<Cuts> cuts;
    if (rows > 1 && leaf->bytes / static_cast<Int>(element_bytes) >= member_.fewest_split)
      cuts = Cuts::even(rows, 1, member_.group.size()).times(leaf->bytes / rows);
    fill(*leaf, std::move(cuts), bytes, Digest().add({bytes, static_cast<std::size_t>(leaf->bytes)}).value());
  }

  void* gather(const void* array) override {
    const std::optional<LeafTable::Place> place = member_.table->find(array);
    if (!place) return const_cast<void*>(array);
    Leaf& leaf = *plain_leaf_at(array);
    if (leaf.is_blank() || leaf.is_split()) {
      runtime::BufferPtr whole;
      transfer(leaf, leaf.lineage, [&](Context& context) {
        whole = leaf.is_blank() ? context.allocate(leaf.bytes) : replicated(context, place->leaf, 1)->memory;
        context.drain();
      });
      leaf.memory = std::move(whole);
      leaf.cuts.reset();
    }
    return leaf.data() + place->offset;
  }

  [[nodiscard]] Block share_of(Int rows) const override {
    const Range own = Cuts::even(rows, 1, member_.group.size()).of(rank());
    return {own.begin, own.size()};
  }

  Block block_of(std::span<const Column> array, Int rows) override {
    Block block;
    std::optional<Cuts> cuts;
    for (const auto& [buffer, row_bytes] : array) {
      const LeafPtr leaf = plain_leaf_at(buffer->address());
      const auto row = static_cast<Int>(row_bytes);
      if (!cuts) {
        const bool is_cut_between_rows =
            row != 0 && leaf->is_split() && leaf->cuts->end() == rows * row && leaf->cuts->are_multiples_of(row);
        cuts = is_cut_between_rows ? leaf->cuts->over(row) : Cuts::even(rows, 1, member_.group.size());
        block = {cuts->of(rank()).begin, cuts->of(rank()).size()};
      }
      transfer(*leaf, leaf->lineage, [&](Context& context) {
        block.memory.push_back(leaf->is_blank()
                                   ? context.allocate(block.rows * row)
                                   : fetch_range(context, leaf, [&](int rank) { return cuts->of(rank).times(row); }));
      });
    }
    return block;
  }

  runtime::BufferPtr join(Column block, Int rows) override {
    const std::lock_guard lock(member_.mutex);
    member_.group.note(block.row_bytes);
    member_.group.meet();
    const LeafPtr leaf = blank_leaf(0);
    leaf->memory = std::move(block.buffer);
    leaf->lineage = ++joined_;
    const Cuts cuts = Cuts::from_sizes(member_.group.all_gather(std::vector{rows}));
    if (block.row_bytes != 0) leaf->cuts = cuts.times(static_cast<Int>(block.row_bytes));
    leaf->bytes = cuts.end() * static_cast<Int>(block.row_bytes);
    return member_.table->add(leaf);
  }

  void report_gather(ir::Type type, std::size_t bytes, const std::string& purpose) override {
    if (static_cast<Int>(bytes / size_of(type)) >= member_.fewest_split)
      member_.report_gather(static_cast<Int>(bytes), purpose);
  }
  std::string describe(const runtime::Routine& routine, const Outline& outline) override {
    return describe_launch(member_, routine, outline);
  }
  std::string describe(ir::CallTarget target, std::span<const Int> scalars) override {
    return describe_call(Context(member_), {target, scalars});
  }

  void together(const std::function<void()>& work) override { member_.together(work); }

  std::vector<std::string> collect(const std::string& text) override {
    const std::lock_guard lock(member_.mutex);
    Group& group = member_.group;
    group.note(Digest().add("collect").value());
    group.meet();
    const std::vector<std::size_t> lengths = group.all_gather(std::vector{text.size()});
    std::vector<char> padded(text.begin(), text.end());
    padded.resize(std::ranges::max(lengths) + 1);
    const std::vector<char> all = group.all_gather(padded);
    std::vector<std::string> texts;
    for (const std::size_t length : lengths) texts.emplace_back(&all[texts.size() * padded.size()], length);
    return texts;
  }

  /// What the host gives without saying where it is from is put on every rank, and trusted to be the same there.
  void upload(void* destination, const void* source, std::size_t bytes) {
    const std::optional<LeafTable::Place> place = member_.table->find(destination);
    if (!place) return member_.heap->upload(destination, source, bytes);
    require_whole(*place, bytes);
    fill(*place->leaf, std::nullopt, static_cast<const char*>(source), bytes);
  }

  void download(void* destination, const void* source, std::size_t bytes) {
    const std::optional<LeafTable::Place> place = member_.table->find(source);
    if (!place) return member_.heap->download(destination, source, bytes);
    const Range range{place->offset, place->offset + static_cast<Int>(bytes)};
    const auto read = [&] {
      Context context(member_);
      read_on_host(context, *place->leaf, range, static_cast<std::byte*>(destination));
    };
    if (!place->leaf->is_split() && !place->leaf->is_tape()) return read();
    const std::lock_guard lock(member_.mutex);
    member_.group.note(Digest().add(place->leaf->lineage).add(range.begin).add(range.end).value());
    member_.group.attempt(read);
  }

  void copy(void* destination, const void* source, std::size_t bytes) {
    const LeafPtr from = plain_leaf_at(source);
    const std::optional<LeafTable::Place> place = member_.table->find(destination);
    const Range all{0, static_cast<Int>(bytes)};
    if (from->is_blank()) return;
    if (!place) {
      return transfer(*from, from->lineage, [&](Context& context) {
        Fetch fetch;
        for (int rank = 0; rank < context.ranks(); ++rank) fetch.add({rank, 0, Region::of(all)}, *from, context.rank());
        fetch.run(context, {from}, std::array{static_cast<std::byte*>(destination)});
      });
    }
    require_whole(*place, bytes);
    Leaf& leaf = *place->leaf;
    leaf.lineage = from->lineage;
    if (from->is_split()) leaf.cuts = from->cuts->up_to(all.end);
    transfer(leaf, leaf.lineage, [&](Context& context) {
      leaf.memory = context.allocate(leaf.held_by(rank()).size());
      context.heap().copy(leaf.data(), from->data(), leaf.memory->bytes());
    });
  }

 private:
  static void require_whole(const LeafTable::Place& place, std::size_t bytes) {
    if (place.offset != 0 || place.leaf->bytes != static_cast<Int>(bytes))
      throw ProgramError("internal error: a part of an array of the mpi backend is written from outside a kernel");
  }

  LeafPtr plain_leaf_at(const void* address) {
    LeafPtr leaf = member_.table->leaf_at(address);
    if (leaf->is_tape()) transfer(*leaf, leaf->lineage, [&](Context& context) { make_plain(context, *leaf); });
    return leaf;
  }

  void transfer(const Leaf& leaf, std::uint64_t digest, const std::function<void(Context&)>& work) {
    member_.together([&] {
      member_.group.note(digest);
      Context context(member_);
      context.set_limit(leaf.limit);
      work(context);
    });
  }

  void fill(Leaf& leaf, std::optional<Cuts> cuts, const char* source, std::uint64_t lineage) {
    leaf.cuts = std::move(cuts);
    leaf.lineage = lineage;
    transfer(leaf, lineage, [&](Context& context) {
      const Range own = leaf.held_by(rank());
      leaf.memory = context.allocate(own.size());
      context.heap().upload(leaf.data(), source + own.begin, own.size());
    });
  }

  Member& member_;
  std::uint64_t joined_ = 0;
};

class SpreadDevice final : public runtime::Device {
 public:
  SpreadDevice(std::unique_ptr<Transport> transport, std::shared_ptr<runtime::Heap> local, Agreement agreement)
      : local_(*local->device()),
        member_(std::make_unique<Member>(std::move(transport), longest_message(), std::move(local), fewest_split(),
                                         agreement)),
        arrays_(std::make_unique<SpreadArrays>(*member_)) {}

  [[nodiscard]] std::string description() const override {
    const char* const path = local_.uses_host_memory() ? ""
                             : member_->agreement.sends_from_device
                                 ? "device buffers go straight to MPI; "
                                 : "device buffers go to MPI through pinned memory; ";
    return "rank " + std::to_string(member_->group.rank()) + " of " + std::to_string(member_->group.size()) + "; " +
           path + local_.description();
  }
  [[nodiscard]] std::string linalg_library() const override { return local_.linalg_library(); }
  [[nodiscard]] bool uses_host_memory() const override { return false; }
  [[nodiscard]] bool has_fma() const override { return local_.has_fma(); }
  [[nodiscard]] bool has_register_tiles() const override { return local_.has_register_tiles(); }
  [[nodiscard]] bool has_tensor_tiles() const override { return local_.has_tensor_tiles(); }
  [[nodiscard]] bool has_blas(ir::Type type) const override { return local_.has_blas(type); }

  runtime::BufferPtr allocate(std::size_t bytes) override { return arrays_->allocate(bytes, 0); }
  void upload(void* destination, const void* source, std::size_t bytes) override {
    arrays_->upload(destination, source, bytes);
  }
  void download(void* destination, const void* source, std::size_t bytes) override {
    arrays_->download(destination, source, bytes);
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    arrays_->copy(destination, source, bytes);
  }

  std::shared_ptr<const runtime::Routine> prepare(std::shared_ptr<const ir::Kernel> kernel) override {
    return prepare_routine(*member_, std::move(kernel));
  }
  std::unique_ptr<runtime::Run> begin(runtime::Allocator /*scratch*/, bool can_fault) override {
    return begin_run(*member_, can_fault);
  }

  void follow(void* stream) override { local_.follow(stream); }
  void lead(void* stream) override { local_.lead(stream); }
  [[nodiscard]] bool can_reach(const void* address, std::size_t bytes) const override {
    return local_.can_reach(address, bytes);
  }
  [[nodiscard]] std::optional<int> cuda_ordinal() const override { return local_.cuda_ordinal(); }
  [[nodiscard]] std::size_t capacity() const override { return member_->agreement.capacity; }
  // A step that gathers is reported under its label.
  [[nodiscard]] bool shows_labels() const override { return true; }
  [[nodiscard]] runtime::Ranks* ranks() const override { return arrays_.get(); }

 private:
  runtime::Device& local_;
  std::unique_ptr<Member> member_;
  std::unique_ptr<SpreadArrays> arrays_;
};

}  // namespace

std::shared_ptr<runtime::Device> make_device(std::unique_ptr<Transport> transport,
                                             std::shared_ptr<runtime::Heap> local) {
  local->device()->share_machine(transport->placement().neighbours);
  const Agreement agreement = agree(*transport, *local);
  return std::make_shared<SpreadDevice>(std::move(transport), std::move(local), agreement);
}

}  // namespace accel::mpi
