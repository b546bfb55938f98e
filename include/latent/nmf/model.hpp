#pragma once

#include <cmath>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/nnls.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/reductions.hpp>
#include <vector>

namespace latent {

/// `residual` is |X - W H| / |X| in the Frobenius norm, and `iterations` counts the polish's sweeps.
struct NmfReport : Report {
  /// X's top k + 1 singular values. The last measures the noise; it is 0 if X has no more than k.
  Vector<double> singular_values = {};
  /// The residual of the best rank-k matrix, which no factorisation can beat.
  double best_residual = 0;
};

/// X is about weights x components, both nonnegative.
template <Real S>
struct NmfModel {
  /// H, k x d, in the data's units: an anchor row has a weight of about 1 on its component.
  Matrix<S> components = {};
  /// W, n x k.
  Matrix<S> weights = {};
  /// The purest row of each component.
  std::vector<Index> anchors = {};
  NmfReport report = {};
};

/// The nonnegative weights (n x k) that best explain new rows X (n x d) by the model's components.
template <Real S, MatrixInput M>
Matrix<S> infer_weights(const NmfModel<S>& model, const M& x, const Run& run = {}) {
  return nnls(x, model.components, run).template cast<S>();
}

namespace detail {

/// |X - W H| / |X|. For sparse X the square is expanded, which costs no n x d work but resolves only 1e-8.
template <Rows View>
double relative_residual(const Workers& workers, const View& x, const Matrix<double>& w, const Matrix<double>& h) {
  const double total = squared_row_norms(workers, x).sum();
  double misfit = 0;
  if constexpr (SparseRows<View>) {
    const Matrix<double> columns = h.transpose();
    misfit = total - 2 * product(workers, x, columns).cwiseProduct(w).sum() +
             gram(workers, w).cwiseProduct(gram(workers, columns)).sum();
  } else {
    misfit = workers.sum_blocks(x.rows(), product_block, [&](Range rows) {
      return (rows_in(x, rows).template cast<double>() - multiply(rows_in(w, rows), h)).squaredNorm();
    });
  }
  return total > 0 ? std::sqrt(std::max(misfit, 0.0) / total) : 0;
}

}  // namespace detail
}  // namespace latent
