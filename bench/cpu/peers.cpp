// Finds a workload's peers.
#include "loops.hpp"

namespace bench::cpu {

Peers peers_of(std::string_view workload) {
  for (const PeerTable& table : {map_peers(), fold_peers(), scan_peers(), permute_peers(), stencil_peers()}) {
    if (const auto found = table.find(workload); found != table.end()) return found->second;
  }
  return nullptr;
}

}  // namespace bench::cpu
