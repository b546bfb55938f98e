#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/binary_rows.hpp>
#include <latent/core/fields.hpp>
#include <latent/noisy_or/estimate.hpp>

namespace latent {

struct LogsOptions {
  /// Causes x findings, positive where there is an edge. If it is empty, the edges are learned too.
  SparseMatrix<double> structure = {};
  Index max_iterations = 1000;
  /// Stop when no parameter changes by more than this in a step.
  double tolerance = 1e-5;
  Run run = {};
  LATENT_FIELDS(structure, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
NoisyOrFit<S> fit_from_logs(const BinaryRows& causes, const BinaryRows& findings, const LogsOptions& options);

}  // namespace detail::erased

/// The likeliest network for cases whose causes are known: `causes` is n x m and `findings` n x F, of zeros and ones. A
/// finding is NaN where it was not observed, which must not depend on what it would have been.
///
/// The likelihood is concave in the exposures -log(1 - weight), so EM finds its maximum. A step costs, for each case,
/// its active causes times its present and unobserved findings.
template <MatrixInput Causes, MatrixInput Findings>
NoisyOrFit<ScalarOf<Findings>> fit_from_logs(const Causes& causes, const Findings& findings,
                                             const LogsOptions& options = {}) {
  return detail::erased::fit_from_logs<ScalarOf<Findings>>({"causes", causes, false}, {"findings", findings, true},
                                                           options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/fit_from_logs-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
