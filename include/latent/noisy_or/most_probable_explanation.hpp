#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/noisy_or/log_probability.hpp>
#include <latent/noisy_or/model.hpp>
#include <vector>

namespace latent {

struct ExplanationOptions {
  /// Of each of the sampler's chains.
  Index max_sweeps = 512;
  Run run = {};
  LATENT_FIELDS(max_sweeps, run);
};

struct LikeliestCauses {
  /// Those that are on, ascending.
  std::vector<Index> causes = {};
  /// Of these causes together with the evidence.
  double log_probability = 0;
  Report report = {};
  LATENT_FIELDS(causes, log_probability, report);
};

/// The single likeliest set of active causes, which need not hold the causes of largest marginal.
///
/// The problem is NP-hard, and this is a heuristic: it climbs from the 64 likeliest states that the sampler meets.
template <Real S>
LikeliestCauses most_probable_explanation(const NoisyOr<S>& net, const Evidence& evidence,
                                          const ExplanationOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/most_probable_explanation-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
