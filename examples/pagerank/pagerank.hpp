// PageRank: where a reader who follows links at random, and now and then jumps anywhere, spends the time.
#pragma once

#include <accel/accel.hpp>

namespace examples::pagerank {

struct Link {
  int from;
  int to;
  double weight;  ///< Above 0.
};

}  // namespace examples::pagerank

ACCEL_RECORD(examples::pagerank::Link, from, to, weight);

namespace examples::pagerank {

struct Graph {
  int pages;
  accel::Vector<Link> links;
};

/// The ranks, which sum to 1, and the number of rounds.
using Ranking = std::tuple<accel::Vector<double>, accel::Scalar<int>>;

/// The sum of the changes in one round at which the ranks have settled.
constexpr double settled = 1e-10;

/// Sorts the links once. The function takes the odds of following a link, and the most rounds to run.
accel::Compiled<Ranking(double, int)> make_ranker(const accel::Backend& backend, const Graph& graph);

}  // namespace examples::pagerank
