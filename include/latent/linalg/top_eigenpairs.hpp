#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/linalg/operators.hpp>
#include <latent/linalg/orthonormalize.hpp>
#include <latent/linalg/symmetric_eigen.hpp>

namespace latent {

struct EigenOptions {
  /// A pair has converged when |A v - lambda v| <= tolerance |lambda|, or when rounding allows no better.
  double tolerance = 1e-8;
  Index max_passes = 300;
  Run run = {};
};

namespace detail {

template <Real S>
Eigenpairs<S> top_eigenpairs(const Workers& workers, const SymmetricOperator<S>& a, Index k,
                             const EigenOptions& options, Index power_steps = 0);

}  // namespace detail

/// The k algebraically largest eigenvalues of a symmetric operator, and their eigenvectors (size x k).
///
/// A block Krylov method with thick restarts (Stathopoulos, Saad, Wu 1998): each pass applies the operator once, to the
/// residuals of the best vectors so far. The block is wider than k, so repeated eigenvalues are all found, and
/// dependent directions are dropped, so the operator may be singular or indefinite. `converged` means that every pair's
/// residual was computed and met the tolerance; `report.residual` is the largest, relative to |A|.
/// Each pass costs O(size k^2) beside the operator, in O(size k) memory.
template <Real S>
Eigenpairs<S> top_eigenpairs(const SymmetricOperator<S>& a, Index k, const EigenOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/top_eigenpairs-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
