#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/model.hpp>

namespace latent {

struct ExactOptions {
  Run run = {};
  LATENT_FIELDS(run);
};

template <Real S>
struct ExactPosterior {
  /// Each cause's probability of being on.
  Vector<S> marginals = {};
  /// The natural logarithm of the evidence's probability.
  double log_evidence = 0;
  Report report = {};
  LATENT_FIELDS(marginals, log_evidence, report);
};

/// Each cause's exact posterior probability, and the evidence's probability.
///
/// It follows the distribution of the set of positive findings that are explained so far. Unlike Quickscore's
/// (Heckerman 1989) alternating sum, that has only positive terms, so results are accurate to rounding. Groups of
/// positives with no cause in common are solved apart. A group of k positives, with e edges from m causes, costs at
/// most O(2^k e log m) time and O(2^k log m) memory, on one thread. Past k = 24 it throws.
template <Real S>
ExactPosterior<S> exact_posterior(const NoisyOr<S>& net, const Evidence& evidence, const ExactOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/exact_posterior-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
