#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/nmf/model.hpp>
#include <latent/nmf/polish_nmf.hpp>
#include <latent/nmf/successive_projection.hpp>

namespace latent {

struct NmfOptions {
  /// Follow with `polish_nmf`. That lowers the residual, but on separable data it moves away from the pure components.
  bool polish = false;
  Index max_iterations = NmfPolishOptions{}.max_iterations;
  double tolerance = NmfPolishOptions{}.tolerance;
  Run run = {};
  LATENT_FIELDS(polish, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
NmfModel<S> separable_nmf(const AnyMatrix& x, Index k, const NmfOptions& options);

}  // namespace detail::erased

/// Factors a nonnegative X (n x d, dense or sparse) as W H, with W n x k and H k x d nonnegative.
///
/// Assumes separability: H's rows are independent, and each occurs pure, at any brightness, among X's rows. The rows
/// are reduced to their top k singular directions and scaled to unit sum; affine successive projection finds the pure
/// ones; nonnegative least squares gives W. Without noise this is exact (Arora, Ge, Kannan, Moitra 2012; Gillis,
/// Vavasis 2014). With noise, each component is the denoised mean of the rows within noise of the purest, a heuristic
/// that takes each row's noise from its distance to those directions. Costs a few products of O(k nonzeros), in
/// O((n + d) k) memory.
template <MatrixInput M>
NmfModel<ScalarOf<M>> separable_nmf(const M& x, Index k, const NmfOptions& options = {}) {
  return detail::erased::separable_nmf<ScalarOf<M>>(*detail::any_matrix(x), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/nmf/detail/separable_nmf-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
