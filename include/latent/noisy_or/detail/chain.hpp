#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/favourites.hpp>
#include <latent/noisy_or/detail/moves.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// The leaks at each level of heat, the true ones first. What keeps explanations apart is the price of leaving a
/// finding unexplained on the way, and a larger leak lowers it.
using Ladder = std::vector<std::vector<double>>;

inline Ladder ladder_of(const Wiring& wiring) {
  std::vector<double> base = wiring.leaks;
  for (Index i = 0; i < std::ssize(base); ++i) {
    double reach = 0;
    for (const auto& [j, weight] : wiring.parents[i])
      reach = either(reach, weight * wiring.odds[j] / (1 + wiring.odds[j]));
    base[i] = std::max(base[i], reach / 100);  // a power of 0 would be no use
  }
  Ladder ladder{wiring.leaks};
  for (const double power : {0.8, 0.62, 0.46, 0.32, 0.2, 0.1}) {
    for (double& leak : ladder.emplace_back(base)) leak = std::pow(leak, power);
  }
  return ladder;
}

/// Explains the findings in random order, each by a random cause if it has none yet. With a positive `breadth` causes
/// of many findings are preferred, and with a negative one those of few.
inline void cover_at_random(Explanation& state, double breadth, Random& random) {
  const Wiring& wiring = state.wiring();
  std::vector<Index> waiting = all_indices(std::ssize(wiring.leaks));
  for (; !waiting.empty(); waiting.pop_back()) {
    std::swap(waiting[random.below(std::ssize(waiting))], waiting.back());
    const auto& parents = wiring.parents[waiting.back()];
    if (parents.empty() || state.explains(waiting.back())) continue;
    Vector<double> chances(std::ssize(parents));
    for (Index p = 0; p < chances.size(); ++p) {
      chances[p] = parents[p].second * std::pow(static_cast<double>(wiring.links(parents[p].first).size()), breadth);
    }
    state.flip(parents[random.choose(chances)].first);
  }
}

/// One Markov chain: a state at each level of a ladder, of which the first samples the posterior.
class Chain {
 public:
  /// Chain `number` of `count`. They start from explanations of different kinds.
  Chain(const Wiring& wiring, const Ladder& ladder, bool swaps, std::int64_t seed, Index number, Index count)
      : ladder_(&ladder), swaps_(swaps), random_(seed, number) {
    for (const std::vector<double>& leaks : ladder) {
      const double breadth = 6 * static_cast<double>(number) / static_cast<double>(count - 1) - 3;
      cover_at_random(states_.emplace_back(wiring, leaks), breadth, random_);
    }
  }

  [[nodiscard]] const Explanation& state() const { return states_.front(); }

  /// Moves the first state, and adds an estimate of the marginals to the tally.
  void sweep(const Favourites& favourites, Vector<double>& tally) {
    favourites.jump(states_.front(), random_);
    sweep_sites(states_.front(), random_, weights_, swaps_ ? nullptr : &tally);
    if (swaps_) swap_candidates(states_.front(), random_, tally.size(), weights_, &tally);
  }

  /// Moves the heated states, and offers exchanges between even and odd neighbours in turn, so that a state that is
  /// accepted keeps its direction (Okabe et al. 2001).
  void temper() {
    for (Index level = 1; level < std::ssize(states_); ++level) {
      sweep_sites(states_[level], random_, weights_);
      if (swaps_) swap_candidates(states_[level], random_, 1, weights_);
    }
    parity_ = 1 - parity_;
    for (Index level = parity_; level + 1 < std::ssize(states_); level += 2) {
      exchange(states_[level], (*ladder_)[level], states_[level + 1], (*ladder_)[level + 1], random_);
    }
  }

  /// Notes its coolest states, which might become favourites.
  void look_around(const Favourites& favourites) {
    for (Index level = 0; level < std::min<Index>(3, std::ssize(states_)); ++level)
      favourites.note(states_[level], sightings);
  }

  Sightings sightings;

 private:
  const Ladder* ladder_;
  bool swaps_;
  Random random_;
  std::vector<Explanation> states_;
  Vector<double> weights_;
  Index parity_ = 0;
};

}  // namespace latent::detail
