#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/noisy_or/detail/explanation.hpp>
#include <map>
#include <utility>
#include <vector>

namespace latent::detail {

/// A state that some chain has been in.
struct Sighting {
  std::vector<Index> active = {};
  double log_posterior = 0;
};

/// By their states' keys.
using Sightings = std::map<std::uint64_t, Sighting>;

/// The likeliest states that have been met. Tempering finds explanations that have nothing in common, but moves between
/// them slowly. Once they are listed here, a chain can jump from one to another in a step.
class Favourites {
 public:
  void note(const Explanation& state, Sightings& sightings) const {
    if (!states_.contains(state.key()) && !sightings.contains(state.key())) {
      const double log_posterior = state.log_posterior();
      if (log_posterior > cutoff_) sightings[state.key()] = {state.active(), log_posterior};
    }
  }

  /// Takes them all, and then forgets the least likely.
  void adopt(Sightings sightings) {
    states_.merge(sightings);
    std::vector<std::pair<double, std::uint64_t>> ranks;
    ranks.reserve(states_.size());
    for (const auto& [key, state] : states_) ranks.emplace_back(-state.log_posterior, key);
    std::sort(ranks.begin(), ranks.end());
    constexpr Index most = 1024;
    if (std::ssize(ranks) > most) cutoff_ = -ranks[most].first;
    for (; std::ssize(ranks) > most; ranks.pop_back()) states_.erase(ranks.back().second);
    keys_.clear();
    running_totals_.clear();
    double total = 0;
    for (const auto& [cost, key] : ranks) {
      keys_.push_back(key);
      running_totals_.push_back(total += std::exp(ranks.front().first - cost));
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(keys_); }
  /// The likeliest has rank 0.
  [[nodiscard]] const std::vector<Index>& at(Index rank) const { return states_.at(keys_[rank]).active; }

  /// If the state is a favourite, draws it afresh from among them. That is Gibbs sampling, given that it is one.
  void jump(Explanation& state, Random& random) const {
    if (!states_.contains(state.key())) return;
    const auto drawn =
        std::lower_bound(running_totals_.begin(), running_totals_.end(), random.uniform() * running_totals_.back());
    state.assign(at(drawn - running_totals_.begin()));
  }

 private:
  Sightings states_;
  /// Likeliest first.
  std::vector<std::uint64_t> keys_;
  std::vector<double> running_totals_;
  double cutoff_ = -HUGE_VAL;
};

}  // namespace latent::detail
