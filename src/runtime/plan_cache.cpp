// A program gets at most three families of plans for a set of options: one with its integers compiled in, one with only
// those that have not been seen to vary, and one with none.
#include "runtime/plan_cache.hpp"

#include <algorithm>

namespace accel::runtime {
namespace {

constexpr std::size_t exact_plans = 1;
constexpr std::size_t most_cached_programs = 512;
constexpr std::size_t most_cached_nodes = std::size_t{1} << 20;

std::size_t hash_of_program(const ir::Program& program) {
  std::size_t hash = 0;
  for (ir::Id id = 0; id < program.graph.size(); ++id) hash = (hash * 31) + ir::hash_of(program.graph[id]);
  return hash;
}

bool has_options(const passes::Settings& settings, const Options& options) {
  return settings.has_memory_limit == (options.memory_limit != 0) && settings.bounds_checks == options.bounds_checks &&
         settings.fast_math == options.fast_math && settings.fuse == options.fuse &&
         settings.checked == options.check && settings.fused_multiply_add == options.fused_multiply_add;
}

bool has_numbers(const passes::Settings& settings, std::span<const ir::Bits> scalars) {
  const auto holds = [&](const auto& repeat) { return scalars[repeat.first] == scalars[repeat.second]; };
  return std::ranges::all_of(settings.repeats, holds) &&
         std::equal(settings.baked.begin(), settings.baked.end(), scalars.begin(),
                    [](const std::optional<ir::Bits>& baked, ir::Bits bits) { return !baked || *baked == bits; });
}

std::map<std::size_t, std::size_t> repeated_floats(const ir::Program& program, std::span<const ir::Bits> scalars) {
  std::map<std::pair<ir::Type, ir::Bits>, std::size_t> firsts;
  std::map<std::size_t, std::size_t> repeats;
  for (ir::Id id = 0; id < program.graph.size(); ++id) {
    const ir::Node& node = program.graph[id];
    if (node.op != ir::Op::literal || !is_float(node.type)) continue;
    const std::size_t position = ir::Argument(program.graph, id).position();
    const auto [first, added] = firsts.try_emplace({node.type, scalars[position]}, position);
    if (!added) repeats.emplace(position, first->second);
  }
  return repeats;
}

}  // namespace

passes::Settings settings_for(const ir::Program& program, std::span<const ir::Bits> scalars, const Options& options) {
  passes::Settings settings{
      {}, {}, options.bounds_checks, options.fast_math, options.fuse, options.check, options.fused_multiply_add};
  settings.has_memory_limit = options.memory_limit != 0;
  settings.baked.resize(scalars.size());
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    if (program.bakeable[k]) settings.baked[k] = scalars[k];
  }
  settings.input_shapes = analysis::InputShapes(program);
  for (const std::size_t k : settings.input_shapes.written_as_numbers(program, scalars)) settings.baked[k] = scalars[k];
  return settings;
}

struct PlanCache::Entry {
  std::shared_ptr<const ir::Program> program;
  std::size_t hash = 0;
  std::mutex mutex;
  std::vector<std::pair<passes::Settings, std::shared_ptr<const Loaded>>> plans;
};

std::shared_ptr<const Loaded> PlanCache::find_or_make(ir::Program program, const ir::Bindings& bindings,
                                                      const Options& options, const Make& make) {
  const std::span<const ir::Bits> scalars = bindings.scalars;
  const std::shared_ptr<Entry> entry = entry_for(std::move(program));
  const std::lock_guard lock(entry->mutex);
  std::vector<const passes::Settings*> earlier;
  for (const auto& [settings, loaded] : entry->plans) {
    if (!has_options(settings, options)) continue;
    if (has_numbers(settings, scalars)) return loaded;
    earlier.push_back(&settings);
  }

  passes::Settings settings = settings_for(*entry->program, scalars, options);
  for (std::size_t k = 0; earlier.size() >= exact_plans && k < scalars.size(); ++k) {
    const auto differs = [&](const passes::Settings* other) { return other->baked[k] != settings.baked[k]; };
    if (earlier.size() > exact_plans || std::any_of(earlier.begin(), earlier.end(), differs)) settings.baked[k].reset();
  }
  if (bindings.are_literals_frozen && earlier.size() <= exact_plans)
    settings.repeats = repeated_floats(*entry->program, scalars);
  std::shared_ptr<const Loaded> loaded = make(entry->program, settings);
  entry->plans.emplace_back(std::move(settings), loaded);
  return loaded;
}

std::shared_ptr<PlanCache::Entry> PlanCache::entry_for(ir::Program program) {
  const std::size_t hash = hash_of_program(program);
  Entries dropped;  // Freed after the lock is.
  const std::lock_guard lock(mutex_);
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    if (*(*known->second)->program != program) continue;
    entries_.splice(entries_.begin(), entries_, known->second);
    return entries_.front();
  }

  auto entry = std::make_shared<Entry>();
  nodes_ += program.graph.size();
  entry->program = std::make_shared<const ir::Program>(std::move(program));
  entry->hash = hash;
  by_hash_.emplace(hash, entries_.insert(entries_.begin(), entry));
  while (entries_.size() > most_cached_programs || (entries_.size() > 1 && nodes_ > most_cached_nodes)) {
    const auto oldest = std::prev(entries_.end());
    auto known = by_hash_.equal_range((*oldest)->hash).first;
    while (known->second != oldest) ++known;
    by_hash_.erase(known);
    nodes_ -= (*oldest)->program->graph.size();
    dropped.splice(dropped.end(), entries_, oldest);
  }
  return entry;
}

}  // namespace accel::runtime
