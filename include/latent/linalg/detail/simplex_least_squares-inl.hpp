#pragma once

#include <latent/linalg/detail/active_set.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/detail/nnls-inl.hpp>
#include <latent/linalg/detail/reductions.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/simplex_least_squares.hpp>
#include <numeric>
#include <utility>

namespace latent::detail {

LATENT_LINKED Matrix<double> simplex_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps,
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

LATENT_LINKED Matrix<double> simplex_least_squares(const Workers& workers, const AnyMatrix& x,
                                                   const Matrix<double>& vertices) {
  const RowVector<double> centre = column_sums(workers, vertices) / static_cast<double>(vertices.rows());
  const Matrix<double> columns =
      tabulate(vertices.cols(), vertices.rows(), [&](Index i, Index j) { return vertices(j, i) - centre[i]; });
  Matrix<double> overlaps = x.times(workers, columns);
  const Matrix<double> of_centre = multiply(centre, columns);
  for (Index i = 0; i < overlaps.rows(); ++i) add_scaled(-1.0, of_centre.data(), &overlaps(i, 0), overlaps.cols());
  return simplex_from_gram(workers, gram(workers, columns), std::move(overlaps), x.squared_distances(workers, centre));
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Matrix<S> simplex_least_squares(const AnyMatrix& x, const Matrix<double>& vertices, const Run& run) {
  const Workers workers(run);
  check_fit_to_rows(workers, x, "vertices", vertices);
  return detail::simplex_least_squares(workers, x, vertices).template cast<S>();
}
LATENT_INSTANTIATE(simplex_least_squares);

}  // namespace latent::detail::erased
