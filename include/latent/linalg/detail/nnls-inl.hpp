#pragma once

#include <algorithm>
#include <latent/linalg/detail/active_set.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <string_view>

namespace latent::detail {

/// The checks shared by the solvers that fit rows of X with combinations of a few given rows.
inline void check_fit_to_rows(const Workers& workers, const AnyMatrix& x, std::string_view name,
                              const Matrix<double>& basis) {
  check_not_empty(name, basis);
  check_columns("X", x.cols(), name, basis.cols());
  check_entries(workers, name, basis, Sign::any);
  x.check(workers, "X", Sign::any);
}

LATENT_LINKED Matrix<double> nnls_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps) {
  const Index k = g.rows();
  const auto gram_row = [&](Index j, double* row) { std::copy_n(&g(j, 0), k, row); };
  const auto diagonal = [&](Index j) { return g(j, j); };
  workers.for_blocks(overlaps.rows(), 64, [&](Range rows) {
    ActiveSet solver(k);
    for (Index i = rows.begin; i < rows.end; ++i) {
      std::copy_n(solver.solve(gram_row, diagonal, [&](Index j) { return overlaps(i, j); }), k, &overlaps(i, 0));
    }
  });
  return overlaps;
}

LATENT_LINKED Matrix<double> nnls(const Workers& workers, const AnyMatrix& x, const Matrix<double>& basis) {
  const Matrix<double> columns = basis.transpose();
  return nnls_from_gram(workers, gram(workers, columns), x.times(workers, columns));
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Matrix<S> nnls(const AnyMatrix& x, const Matrix<double>& basis, const Run& run) {
  const Workers workers(run);
  check_fit_to_rows(workers, x, "basis", basis);
  return detail::nnls(workers, x, basis).template cast<S>();
}
LATENT_INSTANTIATE(nnls);

}  // namespace latent::detail::erased
