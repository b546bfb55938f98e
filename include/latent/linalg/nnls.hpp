#pragma once

#include <algorithm>
#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/active_set.hpp>
#include <latent/linalg/products.hpp>

namespace latent {
namespace detail {

/// The checks shared by the solvers that fit rows of X with combinations of a few given rows.
template <Rows View>
void check_fit_to_rows(const Workers& workers, const View& x, std::string_view name, const Matrix<double>& basis) {
  check_not_empty(name, basis);
  check_columns("X", x.cols(), name, basis.cols());
  check_entries(workers, name, basis, Sign::any);
  check_entries(workers, "X", x, Sign::any);
}

/// Nonnegative least squares from the basis's Gram matrix B B' and the overlaps X B', which it overwrites.
inline Matrix<double> nnls_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps) {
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

template <Rows View>
Matrix<double> nnls(const Workers& workers, const View& x, const Matrix<double>& basis) {
  const Matrix<double> columns = basis.transpose();
  return nnls_from_gram(workers, gram(workers, columns), product(workers, x, columns));
}

}  // namespace detail

/// Nonnegative least squares: the W >= 0 (n x k) that minimises |X - W B|, for X n x d and a basis B k x d.
///
/// Exact up to rounding, by Lawson and Hanson's method on the normal equations in double. B may have dependent rows;
/// then one of the minimisers is returned. Costs the product X B', and O(k s^2) for a row with s positive weights.
template <MatrixInput M, DenseInput Basis>
Matrix<ScalarOf<M>> nnls(const M& x, const Basis& basis, const Run& run = {}) {
  const Workers workers(run);
  const auto source = rows_of(x);
  const Matrix<double>& b = basis.template cast<double>();
  detail::check_fit_to_rows(workers, source.view(), "basis", b);
  return detail::nnls(workers, source.view(), b).template cast<ScalarOf<M>>();
}

}  // namespace latent
