#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <latent/moments/use_hmm.hpp>
#include <utility>

namespace latent {

struct HmmOptions {
  /// The number of symbols. 0 takes the largest one seen, plus 1.
  Index alphabet = 0;
  /// Without it the result is the estimate from moments.
  bool polish = true;
  Index max_iterations = 500;
  /// Stop when a step promises less log-likelihood than this, in nats over all symbols.
  double tolerance = 1e-2;
  Run run = {};
  LATENT_FIELDS(alphabet, polish, max_iterations, tolerance, run);
};

namespace detail::erased {

LATENT_LINKED Hmm fit_hmm(const Sequences& sequences, Index k, const HmmOptions& options);

LATENT_LINKED Hmm polish_hmm(const Sequences& sequences, Hmm start, const HmmOptions& options);

}  // namespace detail::erased

/// A hidden Markov model of k states, for one sequence of integer symbols or a range of sequences.
///
/// It starts from the frequencies of windows of three symbols, or of more if the states are too many for that. This
/// converges as 1 / sqrt(n) if the transitions have full rank and the states' distributions of runs are independent. If
/// Baum-Welch then disagrees with the start, or the result has findings, a heuristic search compares it with other
/// starts, and splits and merges states. A step costs O(n k^2) in O(n k) memory; threads share out sequences.
template <SymbolData Data>
Hmm fit_hmm(const Data& symbols, Index k, const HmmOptions& options = {}) {
  return detail::erased::fit_hmm(detail::sequences_of(symbols, options.alphabet), k, options);
}

/// Baum-Welch from `start`, which may have been fitted to other sequences. It finds a local maximum. `polish` and
/// `alphabet` are not read.
template <SymbolData Data>
Hmm polish_hmm(const Data& symbols, Hmm start, const HmmOptions& options = {}) {
  const detail::Sequences sequences = detail::checked_sequences(start, symbols);
  return detail::erased::polish_hmm(sequences, std::move(start), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/fit_hmm-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
