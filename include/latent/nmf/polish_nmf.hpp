#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/nmf/model.hpp>

namespace latent {

struct NmfPolishOptions {
  Index max_iterations = 500;
  /// Stop when a sweep moves H by less than this share of |H|.
  double tolerance = 1e-4;
  Run run = {};
  LATENT_FIELDS(max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
NmfModel<S> polish_nmf(const AnyMatrix& x, const NmfModel<S>& start, const NmfPolishOptions& options);

}  // namespace detail::erased

/// Lowers |X - W H| from the components of `start`, which may have been fitted to other rows (a warm start).
///
/// X is n x d and nonnegative. Hierarchical alternating least squares (Cichocki, Phan 2009) never raises the residual,
/// but finds a local minimum only, and the components need no longer be pure rows: `anchors` become the rows in which
/// each component has the largest weight. A sweep costs O(k nonzeros + (n + d) k^2).
template <MatrixInput M, Real S>
NmfModel<S> polish_nmf(const M& x, const NmfModel<S>& start, const NmfPolishOptions& options = {}) {
  return detail::erased::polish_nmf(*detail::any_matrix(x), start, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/nmf/detail/polish_nmf-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
