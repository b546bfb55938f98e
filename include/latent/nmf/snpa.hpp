#pragma once

#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/vertices.hpp>

namespace latent {
namespace detail {

template <Rows View>
Vertices<double> snpa(const Workers& workers, const View& x, Index k) {
  const Vector<double> squared_norms = squared_row_norms(workers, x);
  const double extent = std::sqrt(std::max(squared_norms.maxCoeff(), std::numeric_limits<double>::min()));
  Matrix<double> hull = Matrix<double>::Zero(k + 1, x.cols());      // the origin, then the vertices
  Matrix<double> overlaps = Matrix<double>::Zero(x.rows(), k + 1);  // X hull'

  Vertices<double> found;
  for (Index j = 1; j <= k; ++j) {
    const Matrix<double> g = gram(workers, Matrix<double>(hull.topRows(j).transpose()));
    const Matrix<double> w = simplex_from_gram(workers, g, overlaps.leftCols(j), squared_norms);
    const Vector<double> squared_gaps =
        squared_norms + (product(workers, w, g) - 2 * overlaps.leftCols(j)).cwiseProduct(w).rowwise().sum();
    // An edge parallel to the hull is equally far all along; the nudge picks its longer end, which is a vertex.
    constexpr double nudge = 1e-14;
    const Index anchor = best_unused_row(squared_gaps + nudge * squared_norms, found.anchors);

    found.anchors.push_back(anchor);
    hull.row(j) = dense_row(x, anchor);
    overlaps.col(j) = product(workers, x, Matrix<double>(hull.row(j).transpose()));
    ++found.report.passes;
    const double gap = (hull.row(j) - multiply(w.row(anchor), hull.topRows(j))).norm();
    count_vertex<typename View::Scalar>(found.report, gap / extent, k);
  }
  found.vertices = hull.bottomRows(k);
  return found;
}

}  // namespace detail

/// Successive nonnegative projection: repeatedly takes the row of X (n x d, dense or sparse) that is farthest from the
/// convex hull of the origin and the rows taken so far.
///
/// It assumes what `successive_projection` does, except that the k vertices need not be independent: it is enough that
/// none lies in the hull of the others and the origin, so k may exceed d. Exact without noise, and robust to it (Gillis
/// 2014). Costs O(k nonzeros) and k simplex least-squares problems per row.
template <MatrixInput M>
Vertices<ScalarOf<M>> snpa(const M& x, Index k, const Run& run = {}) {
  const Workers workers(run);
  const auto source = rows_of(x);
  detail::check_not_empty("X", source);
  detail::check_between("k", k, 1, source.rows(), "the number of rows");
  detail::check_entries(workers, "X", source.view(), detail::Sign::any);
  return detail::cast_vertices<ScalarOf<M>>(detail::snpa(workers, source.view(), k));
}

}  // namespace latent
