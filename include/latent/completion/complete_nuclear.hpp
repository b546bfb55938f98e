#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/completion/detail/observed_entries.hpp>
#include <latent/completion/model.hpp>
#include <latent/core/fields.hpp>

namespace latent {

struct NuclearOptions {
  Index max_rank = 100;
  Index max_iterations = 200;
  /// Stop when the duality gap is at most this share of the loss.
  double tolerance = 1e-3;
  Run run = {};
  LATENT_FIELDS(max_rank, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
CompletedMatrix<S> complete_nuclear(ObservedEntries observed, double penalty, const NuclearOptions& options);

}  // namespace detail::erased

/// The matrix M that minimises half its squared error on the observed entries, plus `penalty` times its nuclear norm.
///
/// The problem is convex, so more true entries never hurt, and as the penalty falls it recovers an incoherent matrix of
/// low rank (Candes, Recht 2009). Each round thresholds the singular values of the residuals plus M, which is never
/// formed (Mazumder, Hastie, Tibshirani 2010), and then runs alternating least squares at that rank. `converged` means
/// that the duality gap is closed.
template <MatrixInput M>
CompletedMatrix<ScalarOf<M>> complete_nuclear(const M& observed, double penalty, const NuclearOptions& options = {}) {
  return detail::erased::complete_nuclear<ScalarOf<M>>(detail::ObservedEntries(observed), penalty, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/completion/detail/complete_nuclear-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
