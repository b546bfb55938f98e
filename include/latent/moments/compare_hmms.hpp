#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/moments/fit_hmm.hpp>
#include <vector>

namespace latent {

struct HmmComparisonOptions {
  Index max_states = 30;
  /// The number of symbols. 0 takes the largest one seen, plus 1.
  Index alphabet = 0;
  Run run = {};
  LATENT_FIELDS(max_states, alphabet, run);
};

struct HmmScore {
  Index states = 0;
  /// Lower is better: -2 log of the chance of the symbols given this many states, which BIC estimates more roughly.
  double score = 0;
  /// No state is spare. Only such a fit can be chosen.
  bool is_sound = true;
  HmmReport report = {};
  LATENT_FIELDS(states, score, is_sound, report);
};

struct HmmComparison {
  /// The sound fit of least score.
  Hmm model = {};
  /// Those that were tried, by their number of states.
  std::vector<HmmScore> fits = {};
  LATENT_FIELDS(model, fits);
};

namespace detail::erased {

LATENT_LINKED HmmComparison compare_hmms(const Sequences& sequences, const HmmComparisonOptions& options);

}  // namespace detail::erased

/// Chooses a hidden Markov model's number of states. It tries O(log k) numbers.
template <SymbolData Data>
HmmComparison compare_hmms(const Data& symbols, const HmmComparisonOptions& options = {}) {
  return detail::erased::compare_hmms(detail::sequences_of(symbols, options.alphabet), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/compare_hmms-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
