// Graphs in Matrix Market files.
#pragma once

#include <istream>
#include <string>

#include "pagerank.hpp"

namespace examples::pagerank {

/// An entry in row i and column j of a square matrix is a link from page i - 1 to page j - 1, weighted by its
/// magnitude. It takes every layout, field and symmetry. Throws accel::FileError, which gives `name` and the line.
Graph read_matrix_market(std::istream& text, const std::string& name);

}  // namespace examples::pagerank
