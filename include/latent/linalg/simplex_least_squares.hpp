#pragma once

#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/active_set.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <numeric>

namespace latent {
namespace detail {

/// Simplex least squares from the vertices' Gram matrix, the overlaps X V' (overwritten) and the rows' squared norms.
///
/// On the simplex, x - w V = -w (V - x). That is homogeneous in w, so the minimiser is y / sum(y) for the y >= 0 that
/// minimises |y (V - x)|^2 + r (sum(y) - 1)^2, whatever r > 0 is: an ordinary nonnegative least-squares problem.
inline Matrix<double> simplex_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps,
                                        const Vector<double>& squared_norms) {
  const Index k = g.rows();
  const double mean_square = sum_over(k, [&](Index j) { return g(j, j); }) / static_cast<double>(k);
  workers.for_blocks(overlaps.rows(), 64, [&](Range rows) {
    ActiveSet solver(k);
    for (Index i = rows.begin; i < rows.end; ++i) {
      double* const c = &overlaps(i, 0);
      const double size = mean_square + squared_norms[i];
      const double r = size > 0 ? size : 1;
      const double offset = squared_norms[i] + r;
      const auto gram_row = [&](Index j, double* row) {
        set_row(
            row, k,
            [own = offset - c[j]](const auto& gram, const auto& other) LATENT_INLINE { return gram - other + own; },
            &g(j, 0), c);
      };
      const double* const y =
          solver.solve(gram_row, [&](Index j) { return g(j, j) - 2 * c[j] + offset; }, [r](Index) { return r; });
      set_scaled(1 / std::accumulate(y, y + k, 0.0), y, c, k);
    }
  });
  return overlaps;
}

template <Rows View>
Matrix<double> simplex_least_squares(const Workers& workers, const View& x, const Matrix<double>& vertices) {
  const RowVector<double> centre = column_sums(workers, vertices) / static_cast<double>(vertices.rows());
  const Matrix<double> columns =
      tabulate(vertices.cols(), vertices.rows(), [&](Index i, Index j) { return vertices(j, i) - centre[i]; });
  Matrix<double> overlaps = product(workers, x, columns);
  const Matrix<double> of_centre = multiply(centre, columns);
  for (Index i = 0; i < overlaps.rows(); ++i) add_scaled(-1.0, of_centre.data(), &overlaps(i, 0), overlaps.cols());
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
