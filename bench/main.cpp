// accel-bench: times workloads on one backend and prints a table, or rows for peers/compare.py.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <map>
#include <span>
#include <stdexcept>

#include "harness.hpp"

namespace bench {
namespace {

struct Request {
  std::string backend;
  std::vector<std::string> names;
  int shrink = -1;
  bool csv = false;
  bool variants = false;
  bool overheads = false;
  bool list = false;
};

Workloads choose(const Request& request) {
  Workloads chosen;
  const auto named = [&](std::string_view name) {
    return std::find(request.names.begin(), request.names.end(), name) != request.names.end();
  };
  const auto take = [&](const Workloads& group, bool whole) {
    for (const Workload& workload : group) {
      if (whole || named(workload.name)) chosen.push_back(workload);
    }
  };
  for (const auto group : {map_workloads, fold_workloads, scan_workloads, permute_workloads, stencil_workloads}) {
    take(group(), request.names.empty());
  }
  for (const auto group :
       {variant_workloads, index_variant_workloads, fold_variant_workloads, stencil_variant_workloads,
        permute_variant_workloads, composite_variant_workloads, narrow_variant_workloads}) {
    take(group(), request.variants);
  }
  take(overhead_workloads(), request.overheads);
  for (const std::string& name : request.names) {
    if (std::none_of(chosen.begin(), chosen.end(), [&](const Workload& workload) { return workload.name == name; })) {
      throw std::invalid_argument("there is no workload \"" + name + "\"; --list --variants --overheads names them");
    }
  }
  return chosen;
}

int default_shrink(const accel::Backend& backend) {
  if (backend.name() == "cuda") return 0;
  return backend.name() == "cpu" ? 4 : 18;
}

class Report {
 public:
  explicit Report(bool csv) : csv_(csv) {
    if (!csv) std::printf("%-25s%-10s%12s%10s%18s\n", "workload", "peer", "ms", "GB/s", "checksum");
  }

  void add(const Row& row, std::string_view cousin) {
    if (csv_) {
      std::printf("%s,%s,%.5f,%.9e\n", row.workload.c_str(), row.peer.c_str(), row.milliseconds, row.checksum);
    } else {
      const double bandwidth = row.bytes / row.milliseconds / 1e6;
      if (row.peer == "accel") bandwidths_[row.workload] = bandwidth;
      std::printf("%-25s%-10s%12.4f%10.1f%18.9e", row.workload.c_str(), row.peer.c_str(), row.milliseconds, bandwidth,
                  row.checksum);
      if (const auto plain = bandwidths_.find(cousin); plain != bandwidths_.end()) {
        std::printf("  %3.0f%% of %s", 100 * bandwidth / plain->second, plain->first.c_str());
      }
      std::printf("\n");
    }
    std::fflush(stdout);
  }

  /// Holds accel's row, which is the first, against those of its peers. False if one computed something else.
  bool compare(const std::vector<Row>& rows) {
    constexpr double tolerance = 2e-3;
    if (rows.size() < 2) return true;
    const auto peers = std::span(rows).subspan(1);
    const double ratio = std::ranges::min(peers, {}, &Row::milliseconds).milliseconds / rows[0].milliseconds;
    ratios_.push_back(ratio);
    if (!csv_) std::printf("%-25s%-10s%12.2f\n", rows[0].workload.c_str(), "ratio", ratio);
    const bool agree = std::ranges::all_of(peers, [&](const Row& peer) {
      return std::abs(peer.checksum - rows[0].checksum) <= tolerance * std::abs(rows[0].checksum);
    });
    if (!agree) std::fprintf(stderr, "accel-bench: the checksums of %s differ\n", rows[0].workload.c_str());
    return agree;
  }

  void summarise() const {
    if (csv_ || ratios_.empty()) return;
    double logarithms = 0;
    for (const double ratio : ratios_) logarithms += std::log(ratio);
    std::printf("Against the fastest peer: lowest ratio %.2f, geometric mean %.2f\n", std::ranges::min(ratios_),
                std::exp(logarithms / static_cast<double>(ratios_.size())));
  }

 private:
  bool csv_;
  std::vector<double> ratios_;
  std::map<std::string, double, std::less<>> bandwidths_;
};

/// A workload that fails does not cost the others their rows.
bool measure_all(const Request& request, const Workloads& workloads) {
  const auto backend = request.backend.empty() ? accel::Backend::preferred() : accel::Backend::named(request.backend);
  Report report(request.csv);
  bool all_ran = true;
  for (const Workload& workload : workloads) {
    Bench bench(backend, request.shrink < 0 ? default_shrink(backend) : request.shrink, workload.name);
    try {
      workload.run(bench);
    } catch (const accel::Error& error) {
      std::fprintf(stderr, "accel-bench: %s failed: %s\n", std::string(workload.name).c_str(), error.what());
      all_ran = false;
    }
    for (const Row& row : bench.rows()) report.add(row, workload.cousin);
    if (bench.has_cpu_peers() && !report.compare(bench.rows())) all_ran = false;
  }
  report.summarise();
  return all_ran;
}

int run_command(int argc, char** argv) {
  Request request;
  CLI::App app("Times accel on a set of workloads.", "accel-bench");
  app.add_option("workloads", request.names, "The workloads to run; by default all the plain ones");
  app.add_option("--backend", request.backend, "cuda, cpu, interpreter or cuda-emulator; by default the best there is");
  app.add_option("--shrink", request.shrink, "Halve the data this often; by default 0 on cuda, 4 on cpu, else 18")
      ->check(CLI::Range(0, 20));
  app.add_flag("--csv", request.csv, "Print rows of workload,peer,milliseconds,checksum");
  app.add_flag("--variants", request.variants, "Add the workloads with other types, sizes, operators and keys");
  app.add_flag("--overheads", request.overheads, "Add the costs of calls, compilation, transfers and matmul");
  app.add_flag("--list", request.list, "Name the chosen workloads and run nothing");
  CLI11_PARSE(app, argc, argv);

  const Workloads workloads = choose(request);
  if (!request.list) return measure_all(request, workloads) ? 0 : 1;
  for (const Workload& workload : workloads) std::puts(std::string(workload.name).c_str());
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_command(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "accel-bench: %s\n", error.what());
    return 1;
  }
}
