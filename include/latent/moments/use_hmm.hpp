#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/workers.hpp>
#include <latent/moments/detail/sequences.hpp>
#include <latent/moments/hmm.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

LATENT_LINKED double log_likelihood(const Workers& workers, const Hmm& model, const Sequences& sequences);

LATENT_LINKED Matrix<double> state_posteriors(const Hmm& model, std::span<const int> symbols);

/// The likeliest paths of all the sequences, one after another.
LATENT_LINKED std::vector<Index> viterbi(const Hmm& model, const Sequences& sequences);

}  // namespace detail

/// The logarithm of the probability of one sequence, or of several together; minus infinity if they are impossible.
template <SymbolData Data>
double log_likelihood(const Hmm& model, const Data& symbols, const Run& run = {}) {
  return detail::log_likelihood(Workers(run), model, detail::checked_sequences(model, symbols));
}

/// P(state at each step | the whole sequence), n x k.
template <SymbolRange Symbols>
Matrix<double> state_posteriors(const Hmm& model, const Symbols& symbols) {
  return detail::state_posteriors(model, detail::checked_sequences(model, symbols).symbols);
}

/// The likeliest sequence of states (Viterbi 1967), in O(n k^2); for a range of sequences, a vector of them.
template <SymbolData Data>
auto viterbi(const Hmm& model, const Data& symbols) {
  std::vector<Index> states = detail::viterbi(model, detail::checked_sequences(model, symbols));
  if constexpr (SymbolRange<Data>) {
    return states;
  } else {
    std::vector<std::vector<Index>> paths;
    auto next = states.begin();
    for (const auto& sequence : symbols) {
      const auto begin = std::exchange(next, next + std::ranges::distance(sequence));
      paths.emplace_back(begin, next);
    }
    return paths;
  }
}

struct HmmSample {
  std::vector<Index> symbols = {};
  std::vector<Index> states = {};
  LATENT_FIELDS(symbols, states);
};

/// Draws one sequence. A longer one with the same seed begins with it.
LATENT_LINKED HmmSample sample(const Hmm& model, Index length, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/use_hmm-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
