#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <latent/nmf/detail/vertices.hpp>
#include <latent/nmf/snpa.hpp>
#include <latent/nmf/vertices.hpp>
#include <limits>

namespace latent::detail {

inline Vertices<double> snpa(const Workers& workers, const AnyMatrix& x, Index k) {
  const Vector<double> squared_norms = x.squared_norms(workers);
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
    hull.row(j) = x.row(anchor);
    overlaps.col(j) = x.times(workers, Matrix<double>(hull.row(j).transpose()));
    ++found.report.passes;
    const double gap = (hull.row(j) - multiply(w.row(anchor), hull.topRows(j))).norm();
    count_vertex(x, found.report, gap / extent, k);
  }
  found.vertices = hull.bottomRows(k);
  return found;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Vertices<S> snpa(const AnyMatrix& x, Index k, const Run& run) {
  const Workers workers(run);
  check_not_empty("X", x);
  check_between("k", k, 1, x.rows(), "the number of rows");
  x.check(workers, "X", Sign::any);
  return cast_vertices<S>(detail::snpa(workers, x, k));
}
LATENT_INSTANTIATE(snpa);

}  // namespace latent::detail::erased
