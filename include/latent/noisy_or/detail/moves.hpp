#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/noisy_or/detail/explanation.hpp>
#include <utility>
#include <vector>

/// The sampler's moves. Each leaves the posterior invariant. Given a `tally`, the first two add to it an estimate of
/// every candidate's marginal, made of conditional probabilities rather than of the draws (Rao-Blackwellisation).
namespace latent::detail {

/// Draws each candidate in turn, given the others.
LATENT_HOT inline void sweep_sites(Explanation& state, Random& random, Vector<double>& odds,
                                   Vector<double>* tally = nullptr) {
  // Until something changes, the odds from the sweep's start hold.
  const std::uint64_t start = state.key();
  state.all_odds(odds);
  // Nearly all stay off, so one uniform number serves a whole run of them: it ends when the chance of so long a run
  // falls below that number.
  double surprise = random.uniform();
  for (Index j = 0; j < odds.size(); ++j) {
    if (state.is_on(j)) state.flip(j);
    if (state.key() != start) odds[j] = state.odds(j);
    if ((surprise *= 1 + odds[j]) > 1) {
      state.flip(j);
      surprise = random.uniform();
    }
  }
  const auto add_chance = [](const auto& sum, const auto& own) LATENT_INLINE {
    const auto finite = smaller(own, 1e300);
    return sum + finite / (1 + finite);
  };
  if (tally != nullptr) set_row(tally->data(), odds.size(), add_chance, tally->data(), odds.data());
}

/// Takes up to `most` of the active candidates in random order, and draws each one's replacement from all that are off,
/// itself included. That is Gibbs sampling on the list of active candidates.
///
/// A candidate's marginal is the sum, over states y without it, of P(y) times its odds in y. The chain meets y as it is
/// with probability P(y), and in the middle of a swap with P(y) times the total odds. So each meeting counts odds / (1
/// + total).
LATENT_HOT inline void swap_candidates(Explanation& state, Random& random, Index most, Vector<double>& weights,
                                       Vector<double>* tally = nullptr) {
  if (tally != nullptr) {
    const double total = state.weigh_inactive(weights);
    add_scaled(1 / (1 + total), weights.data(), tally->data(), weights.size());
  }
  const Index count = std::ssize(state.active());
  for (Index done = 0; done < std::min(most, count); ++done) {
    // Replacements join the end of the list.
    const Index leaving = state.active()[random.below(count - done)];
    state.flip(leaving);
    const double total = state.weigh_inactive(weights);
    if (tally != nullptr) add_scaled(1 / (1 + total), weights.data(), tally->data(), weights.size());
    // Most often it comes back, so it is asked first.
    double rest = random.uniform() * total - std::exchange(weights[leaving], 0);
    Index entering = leaving;
    for (Index j = weights.size() - 1; j >= 0 && rest > 0; rest -= weights[j--])
      entering = weights[j] > 0 ? j : entering;
    state.flip(entering);
  }
}

/// Metropolis's exchange between two states that have different leaks.
inline void exchange(Explanation& cold, const std::vector<double>& cold_leaks, Explanation& hot,
                     const std::vector<double>& hot_leaks, Random& random) {
  if (std::log(random.uniform()) >= cold.log_ratio(hot_leaks) + hot.log_ratio(cold_leaks)) return;
  std::swap(cold, hot);
  cold.set_leaks(cold_leaks);
  hot.set_leaks(hot_leaks);
}

}  // namespace latent::detail
