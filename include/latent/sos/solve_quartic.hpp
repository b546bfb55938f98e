#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/sos/detail/quartic_basis.hpp>

namespace latent {

struct SosOptions {
  /// Stop when `bound` is within this share of `value`.
  double tolerance = 1e-3;
  Index max_iterations = 2000;
  Run run = {};
  LATENT_FIELDS(tolerance, max_iterations, run);
};

/// `report.residual` is the gap between `bound` and `value`, relative to the bound.
struct SosBound {
  /// The form is at most this on the whole unit sphere, whatever the status.
  double bound = 0;
  /// The form's mean under the pseudo-expectation. No proof of degree 4 can give a lower bound than this.
  double value = 0;
  /// The bound that the top eigenvalue of the flattened tensor gives.
  double flattening = 0;
  /// The pseudo-expectation of x_i x_j x_k x_l, with a row and a column for each pair i <= j, in that order. Each pair
  /// with i < j brings a factor of sqrt(2). It is positive semidefinite, with trace 1.
  Matrix<double> moments = {};
  /// That of x x'. If the bound is tight, its top eigenvector is where the form is largest.
  Matrix<double> second_moment = {};
  Report report = {};
  LATENT_FIELDS(bound, value, flattening, moments, second_moment, report);
};

namespace detail {

/// Maximises <A, X> over moment matrices, by ADMM between those of trace 1 that are positive semidefinite and those
/// that are consistent. The multiplier U is 0 as a form at every step, so the top eigenvalue of A - rho U is always a
/// bound. It stops early once the bound is `enough`.
LATENT_LINKED SosBound solve_quartic(const Workers& workers, const QuarticBasis& basis, Matrix<double> a,
                                     const SosOptions& options, double enough = -HUGE_VAL);

}  // namespace detail
}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/sos/detail/solve_quartic-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
