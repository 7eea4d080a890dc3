// The few TBB idioms that the peers are written with, and their list.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <algorithm>
#include <execution>
#include <map>

#include "peers.hpp"

namespace bench::cpu {

using Range = tbb::blocked_range<Int>;
using std::execution::par_unseq;

template <class Body>
void for_each_index(Int count, Body body) {
  tbb::parallel_for(Range(0, count), [body](const Range& range) {
    for (Int i = range.begin(), end = range.end(); i < end; ++i) body(i);
  });
}

/// Each range starts from `identity`, which keeps float sums accurate.
template <class T, class Element, class Combine>
T reduce_indices(Int count, T identity, Element element, Combine combine) {
  const auto fold_range = [=](const Range& range, T so_far) {
    T part = identity;
    for (Int i = range.begin(), end = range.end(); i < end; ++i) part = combine(part, element(i));
    return combine(so_far, part);
  };
  return tbb::parallel_reduce(Range(0, count), identity, fold_range, combine);
}

using PeerTable = std::map<std::string_view, Peers>;

PeerTable map_peers();
PeerTable fold_peers();
PeerTable scan_peers();
PeerTable permute_peers();
PeerTable stencil_peers();

}  // namespace bench::cpu
