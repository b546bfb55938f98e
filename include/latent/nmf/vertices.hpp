#pragma once

#include <latent/core/entrywise.hpp>
#include <latent/core/errors.hpp>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>
#include <limits>
#include <vector>

namespace latent {

/// The corners of a cloud of rows, in the order in which they were found.
template <Real S>
struct Vertices {
  /// k x d: the anchor rows, or with smoothing the means of the rows around them.
  Matrix<S> vertices = {};
  /// k different row numbers.
  std::vector<Index> anchors = {};
  /// `iterations` counts the true vertices, and is below k when the status is `assumption_violated`. `residual` is the
  /// last one's distance from what the earlier ones explain, relative to the first one's length.
  Report report = {};
};

namespace detail {

/// Distances kept as differences of squares are good to sqrt(epsilon) in double, and float data to its own epsilon.
template <Real S>
inline constexpr double negligible_distance = std::same_as<S, float> ? 2e-6 : 2e-7;

/// The row of highest score that is not an anchor yet.
inline Index best_unused_row(Vector<double> scores, const std::vector<Index>& anchors) {
  for (const Index anchor : anchors) scores[anchor] = -std::numeric_limits<double>::infinity();
  return arg_max(scores);
}

/// Counts one more true vertex, or notes that there was none left to find.
template <Real S>
bool count_vertex(Report& report, double relative_distance, Index k) {
  report.residual = relative_distance;
  if (relative_distance > negligible_distance<S>) {
    ++report.iterations;
    return true;
  }
  report.flag(Status::assumption_violated, concat("only ", report.iterations, " of the ", k,
                                                  " vertices stand apart from the others; try a smaller k"));
  return false;
}

template <Real S>
Vertices<S> cast_vertices(Vertices<double> found) {
  return {found.vertices.cast<S>(), std::move(found.anchors), std::move(found.report)};
}

}  // namespace detail
}  // namespace latent
