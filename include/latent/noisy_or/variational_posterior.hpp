#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/exact_posterior.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/most_probable_explanation.hpp>

namespace latent {

struct VariationalOptions {
  /// How many positive findings are treated exactly. Each one more doubles the time.
  Index exact_findings = 12;
  Run run = {};
  LATENT_FIELDS(exact_findings, run);
};

/// `residual` is the gap between the bounds.
template <Real S>
struct VariationalPosterior {
  /// Under the upper bound. They are rough unless the bounds are close.
  Vector<S> marginals = {};
  /// On the logarithm of the evidence's probability.
  double lower_bound = 0;
  double upper_bound = 0;
  Report report = {};
  LATENT_FIELDS(marginals, lower_bound, upper_bound, report);
};

/// Bounds on the evidence's probability, with approximate marginals (Jaakkola, Jordan 1999).
///
/// The bounds hold for any number of positive findings, and meet if there are at most `exact_findings`. The marginals
/// have no guarantee: `gibbs_posterior`'s are far better. It costs some ten runs of `exact_posterior` on that many
/// findings.
template <Real S>
VariationalPosterior<S> variational_posterior(const NoisyOr<S>& net, const Evidence& evidence,
                                              const VariationalOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/variational_posterior-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
