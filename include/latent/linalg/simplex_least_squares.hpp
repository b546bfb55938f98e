#pragma once

#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/active_set.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>

namespace latent {
namespace detail {

/// Simplex least squares from the vertices' Gram matrix, the overlaps X V' (overwritten) and the rows' squared norms.
///
/// On the simplex, x - w V = -w (V - x). That is homogeneous in w, so the minimiser is y / sum(y) for the y >= 0 that
/// minimises |y (V - x)|^2 + r (sum(y) - 1)^2, whatever r > 0 is: an ordinary nonnegative least-squares problem.
inline Matrix<double> simplex_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps,
                                        const Vector<double>& squared_norms) {
  const Index k = g.rows();
  workers.for_blocks(overlaps.rows(), 64, [&](Range rows) {
    ActiveSet solver(k);
    for (Index i = rows.begin; i < rows.end; ++i) {
      const auto c = overlaps.row(i).array();
      const double size = g.diagonal().mean() + squared_norms[i];
      const double r = size > 0 ? size : 1;
      const double offset = squared_norms[i] + r;
      const auto gram_row = [&](Index j, double* row) {
        RowVector<double>::Map(row, k) = g.row(j).array() - c + (offset - c[j]);
      };
      const RowVector<double>& y =
          solver.solve(gram_row, g.diagonal().transpose().array() - 2 * c + offset, RowVector<double>::Constant(k, r));
      overlaps.row(i) = y / y.sum();
    }
  });
  return overlaps;
}

template <Rows View>
Matrix<double> simplex_least_squares(const Workers& workers, const View& x, const Matrix<double>& vertices) {
  const RowVector<double> centre = vertices.colwise().mean();
  const Matrix<double> columns = (vertices.rowwise() - centre).transpose();
  Matrix<double> overlaps = product(workers, x, columns);
  overlaps.rowwise() -= multiply(centre, columns).row(0);
  return simplex_from_gram(workers, gram(workers, columns), std::move(overlaps), squared_distances(workers, x, centre));
}

}  // namespace detail

/// The W (n x k) with nonnegative rows that sum to 1 that minimises |X - W V|, for X n x d and vertices V k x d.
///
/// Row i of W V is the point of the vertices' convex hull nearest to row i of X. Exact up to rounding; the vertices may
/// be dependent, and k may exceed d. Costs the product X V', and O(k s^2) for a row with s positive weights.
template <MatrixInput M, DenseInput Vertices>
Matrix<ScalarOf<M>> simplex_least_squares(const M& x, const Vertices& vertices, const Run& run = {}) {
  const Workers workers(run);
  const auto source = rows_of(x);
  const Matrix<double>& v = vertices.template cast<double>();
  detail::check_fit_to_rows(workers, source.view(), "vertices", v);
  return detail::simplex_least_squares(workers, source.view(), v).template cast<ScalarOf<M>>();
}

}  // namespace latent
