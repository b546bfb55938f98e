#pragma once

#include <latent/core/detail/entrywise.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/nmf/vertices.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// Distances kept as differences of squares are good to sqrt(epsilon) in double, and float data to its own epsilon.
inline double negligible_distance(const AnyMatrix& x) { return x.is_float() ? 2e-6 : 2e-7; }

/// The row of highest score that is not an anchor yet.
inline Index best_unused_row(Vector<double> scores, const std::vector<Index>& anchors) {
  for (const Index anchor : anchors) scores[anchor] = -std::numeric_limits<double>::infinity();
  return arg_max(scores);
}

/// Counts one more true vertex, or notes that there was none left to find.
inline bool count_vertex(const AnyMatrix& x, Report& report, double relative_distance, Index k) {
  report.residual = relative_distance;
  if (relative_distance > negligible_distance(x)) {
    ++report.iterations;
    return true;
  }
  report.flag(FindingCode::too_many_components, "only ", report.iterations, " of the ", k,
              " vertices stand apart from the others; try a smaller k");
  return false;
}

template <Real S>
Vertices<S> cast_vertices(Vertices<double> found) {
  return {found.vertices.cast<S>(), std::move(found.anchors), std::move(found.report)};
}

}  // namespace latent::detail
