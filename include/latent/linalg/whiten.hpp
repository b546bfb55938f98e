#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/row_source.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <limits>

namespace latent {

template <Real S>
struct Whitening {
  /// W (d x k), such that W' M W = I. A row x is whitened as x W.
  Matrix<S> map = {};
  /// B (d x k), such that B W' projects on M's top k eigenvectors. A whitened column v is unwhitened as B v.
  Matrix<S> inverse = {};
  /// M's top k eigenvalues.
  Vector<double> values = {};
  EigenReport report = {};
};

namespace detail {

/// Directions whose eigenvalue is not positive to within `rounding` of the largest are mapped to zero.
template <Real S>
Whitening<S> whitening_from(const Eigenpairs<S>& pairs, double rounding) {
  const double least = rounding * positive_part(pairs.values[0]);
  const Vector<double> roots =
      entrywise(pairs.values, [&](double value) { return value > least ? std::sqrt(value) : 0; });
  const auto scaled_by = [&](const Vector<double>& scales) {
    return tabulate(pairs.vectors.rows(), roots.size(),
                    [&](Index i, Index j) { return static_cast<S>(pairs.vectors(i, j) * scales[j]); });
  };
  Whitening<S> whitening{scaled_by(entrywise(roots, inverse_or_zero)), scaled_by(roots), pairs.values, pairs.report};
  if (const Index positive = count_above(roots, 0); positive < roots.size()) {
    whitening.report.flag(Status::assumption_violated, concat("the second moment has only ", positive,
                                                              " positive eigenvalues; lower k from ", roots.size()));
  }
  return whitening;
}

}  // namespace detail

/// The map that turns a second moment M (d x d) into the k x k identity, from its top k eigenpairs.
///
/// If M = sum_j w_j a_j a_j' with independent a_j and positive w_j, then the sqrt(w_j) W' a_j are orthonormal. Where M
/// has fewer than k positive eigenvalues the last columns are zero, and the status is `assumption_violated`.
template <Real S>
Whitening<S> whiten(const SymmetricOperator<S>& moment, Index k, const EigenOptions& options = {}) {
  return detail::whitening_from(top_eigenpairs(moment, k, options), 100 * std::numeric_limits<S>::epsilon());
}

template <DenseInput M>
Whitening<ScalarOf<M>> whiten(const M& moment, Index k, const EigenOptions& options = {}) {
  using S = ScalarOf<M>;
  const Workers workers(options.run);
  const Matrix<S> m = moment.matrix().template cast<S>();
  detail::check_not_empty("the moment", m);
  detail::check_entries(workers, "the moment", m, detail::Sign::any);
  detail::require(m.rows() == m.cols() && (m - m.transpose()).cwiseAbs().maxCoeff() <= 1e-5 * m.cwiseAbs().maxCoeff(),
                  "the moment is ", m.rows(), " x ", m.cols(), " and not symmetric, but must be");
  return whiten(matrix_operator<S>(workers, m), k, {options.tolerance, options.max_passes, workers.run()});
}

}  // namespace latent
