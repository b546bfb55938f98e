#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/model.hpp>

namespace latent {

enum class Sampler : std::uint8_t {
  /// `swaps`, and jumps among the likeliest states met. It tempers now and then, and always if it mixes slowly.
  automatic,
  /// Each cause in turn, given the others. It can stay in one explanation for ever.
  single_site,
  /// Also replaces each active cause by one of all the others.
  swaps,
  /// Also exchanges states with chains whose leaks are larger, at every sweep.
  tempering,
};

struct GibbsOptions {
  /// The largest error wanted in a marginal. A small marginal is held to 25 times this as a share of itself, or of
  /// 0.001.
  double accuracy = 0.01;
  Sampler sampler = Sampler::automatic;
  Index chains = 8;
  /// In each chain.
  Index max_sweeps = 1 << 20;
  /// How many joint samples to return.
  Index samples = 0;
  Run run = {};
  LATENT_FIELDS(accuracy, sampler, chains, max_sweeps, samples, run);
};

/// `iterations` is the sweeps of each chain, and `residual` the largest standard error.
struct GibbsReport : Report {
  /// The largest split R-hat of a cause. Above 1.01 the chains have not mixed.
  double r_hat = 1;
  /// The fewest independent draws that would give some marginal its standard error, of those between 0.001 and 0.999.
  double effective_samples = 0;
  /// Whether every sweep was tempered in the end.
  bool tempered = false;
  LATENT_FIELDS_AFTER(Report, r_hat, effective_samples, tempered);
};

template <Real S>
struct GibbsPosterior {
  /// Each cause's probability of being on.
  Vector<S> marginals = {};
  /// 0 where the marginal is exact.
  Vector<S> standard_errors = {};
  /// Samples x causes, with a 1 for each cause that is on.
  SparseMatrix<S> samples = {};
  GibbsReport report = {};
  LATENT_FIELDS(marginals, standard_errors, samples, report);
};

/// Each cause's posterior probability, by Gibbs sampling, with its standard error.
///
/// Negative findings are folded into the priors, and causes of no positive finding are exact. Chains from dispersed
/// starts run in parallel until every standard error is under a third of the accuracy, and split R-hat is at most 1.01.
/// The estimates are consistent; but like every such test, this one cannot see an explanation that no chain has met.
/// With e edges into the positive findings and a active causes, a sweep costs O(a e).
template <Real S>
GibbsPosterior<S> gibbs_posterior(const NoisyOr<S>& net, const Evidence& evidence, const GibbsOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/gibbs_posterior-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
