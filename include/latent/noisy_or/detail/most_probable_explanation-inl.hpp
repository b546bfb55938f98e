#pragma once

#include <algorithm>
#include <cmath>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/gibbs_posterior-inl.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/gibbs_posterior.hpp>
#include <latent/noisy_or/log_probability.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/most_probable_explanation.hpp>
#include <vector>

namespace latent {

namespace detail {

/// Adds, drops and replaces candidates for as long as one such change makes the state likelier.
inline void climb(Explanation& state) {
  Vector<double> weights;
  const auto add_best = [&] {
    if (state.weigh_inactive(weights) == 0) return;
    const Index best = arg_max(weights);
    if (state.log_odds(best) > 0) state.flip(best);
  };
  for (double before = -HUGE_VAL; state.log_posterior() > before + 1e-9;) {
    before = state.log_posterior();
    for (const Index j : std::vector<Index>(state.active())) {
      state.flip(j);
      add_best();
    }
    add_best();
  }
}

}  // namespace detail

template <Real S>
LikeliestCauses most_probable_explanation(const NoisyOr<S>& net, const Evidence& evidence,
                                          const ExplanationOptions& options) {
  const Workers workers(options.run);
  detail::check_at_least("max_sweeps", options.max_sweeps, Index{32});
  detail::Reduction known = detail::reduce(net, evidence);
  const GibbsOptions sampling{.accuracy = 1e-9, .max_sweeps = options.max_sweeps, .run = options.run};
  const detail::GibbsRun run(workers, known.positives, sampling);
  detail::Explanation best(run.wiring(), run.wiring().leaks);
  for (Index rank = 0; rank < std::min<Index>(64, run.favourites.size()); ++rank) {
    detail::Explanation state = best;
    state.assign(run.favourites.at(rank));
    detail::climb(state);
    if (rank == 0 || state.log_posterior() > best.log_posterior()) best = state;
  }
  for (Index s = 0; s < run.wiring().size(); ++s)
    known.marginals[known.positives.candidates[s].cause] = best.is_on(s) ? 1 : 0;
  LikeliestCauses result;
  for (Index j = 0; j < net.causes(); ++j) {
    if (known.marginals[j] > 0.5) result.causes.push_back(j);
  }
  result.log_probability = log_probability(net, result.causes, evidence);
  result.report.iterations = run.report.iterations;
  workers.record_cancel(result.report);
  return result;
}
LATENT_INSTANTIATE(most_probable_explanation);

}  // namespace latent
