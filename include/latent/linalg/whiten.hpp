#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>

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
Whitening<S> whitening_from(const Eigenpairs<S>& pairs, double rounding);

/// On the directions in which a second moment is not zero, or the top `most` of those. Each coordinate is first
/// divided by the root of its entry in `units`, so that they do not decide what counts as zero.
LATENT_LINKED Whitening<double> full_whitening(const Matrix<double>& moment, const RowVector<double>& units,
                                               double rounding = 1e-12, Index most = 1 << 30);

}  // namespace detail

/// The map that turns a second moment M (d x d) into the k x k identity, from its top k eigenpairs.
///
/// If M = sum_j w_j a_j a_j' with independent a_j and positive w_j, then the sqrt(w_j) W' a_j are orthonormal. Where M
/// has fewer than k positive eigenvalues the last columns are zero, and the status is `assumption_violated`.
template <Real S>
Whitening<S> whiten(const SymmetricOperator<S>& moment, Index k, const EigenOptions& options = {});

namespace detail::erased {

template <Real S>
Whitening<S> whiten(const Matrix<double>& moment, Index k, const EigenOptions& options);

}  // namespace detail::erased

template <DenseInput M>
Whitening<ScalarOf<M>> whiten(const M& moment, Index k, const EigenOptions& options = {}) {
  return detail::erased::whiten<ScalarOf<M>>(moment.matrix().template cast<double>(), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/whiten-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
