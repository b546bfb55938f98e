#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

/// Stands for a leak of 0, so that every state has a finite likelihood. Any cause is far likelier.
inline constexpr double least_leak = 1e-300;

/// -log(1 - weight), which adds up over a finding's active causes. At the cap a finding is certain, to rounding.
inline double exposure_of(double weight) { return std::min(40.0, -std::log1p(-weight)); }

/// Positive findings, laid out for sampling.
class Wiring {
 public:
  /// Exposures are whole multiples of this, so that taking a cause away undoes adding it exactly.
  static constexpr double quantum = 0x1p-42;

  struct Link {
    Index finding = 0;
    double weight = 0;
    std::int64_t exposure = 0;
  };

  /// Sorts the candidates by degree, which makes the lengths of the inner loops predictable.
  explicit Wiring(PositiveFindings& positives)
      : leaks(positives.leaks), odds(std::ssize(positives.candidates)), parents(leaks.size()) {
    std::sort(positives.candidates.begin(), positives.candidates.end(), [](const Candidate& a, const Candidate& b) {
      return std::pair(a.edges.size(), a.cause) < std::pair(b.edges.size(), b.cause);
    });
    for (double& leak : leaks) leak = std::max(leak, least_leak);
    for (Index j = 0; j < size(); ++j) {
      odds[j] = std::exp(positives.candidates[j].log_odds);
      for (const auto [i, weight] : positives.candidates[j].edges) {
        links_.push_back({i, weight, std::max<std::int64_t>(1, std::llround(exposure_of(weight) / quantum))});
        parents[i].emplace_back(j, weight);
      }
      starts_.push_back(std::ssize(links_));
    }
  }

  [[nodiscard]] Index size() const { return odds.size(); }
  [[nodiscard]] std::span<const Link> links(Index j) const {
    return {links_.data() + starts_[j], links_.data() + starts_[j + 1]};
  }

  std::vector<double> leaks;
  Vector<double> odds;
  /// Each finding's candidates, with their weights.
  std::vector<std::vector<std::pair<Index, double>>> parents;

 private:
  std::vector<Index> starts_{0};
  std::vector<Link> links_;
};

/// A set of active candidates. Changing one, or asking about one, costs its degree.
class Explanation {
 public:
  /// Both must outlive it.
  Explanation(const Wiring& wiring, const std::vector<double>& leaks)
      : wiring_(&wiring),
        is_on_(wiring.size()),
        exposures_(leaks.size()),
        covered_(leaks.size()),
        gains_(leaks.size()) {
    set_leaks(leaks);
  }

  [[nodiscard]] const Wiring& wiring() const { return *wiring_; }
  [[nodiscard]] const std::vector<Index>& active() const { return active_; }
  /// A hash of the set, which two sets share with a chance of 2^-64.
  [[nodiscard]] std::uint64_t key() const { return key_; }
  [[nodiscard]] bool is_on(Index j) const { return is_on_[j] != 0; }
  [[nodiscard]] bool explains(Index finding) const { return exposures_[finding] > 0; }

  void set_leaks(const std::vector<double>& leaks) {
    leaks_ = leaks.data();
    for (Index i = 0; i < std::ssize(gains_); ++i) update_gain(i);
  }

  void flip(Index j) {
    is_on_[j] ^= 1U;
    key_ ^= Random(0, j).bits();
    if (is_on(j)) {
      active_.push_back(j);
    } else {
      std::erase(active_, j);
    }
    for (const auto& link : wiring_->links(j)) {
      const std::int64_t exposure = exposures_[link.finding] += is_on(j) ? link.exposure : -link.exposure;
      covered_[link.finding] = cover(link, exposure);
      update_gain(link.finding);
    }
  }

  void assign(const std::vector<Index>& active) {
    for (Index place = std::ssize(active_) - 1; place >= 0; --place) {
      if (std::find(active.begin(), active.end(), active_[place]) == active.end()) flip(active_[place]);
    }
    for (const Index j : active) {
      if (!is_on(j)) flip(j);
    }
  }

  /// The odds of a candidate that is off, given all the others. They may overflow to infinity.
  [[nodiscard]] double odds(Index j) const {
    double product = wiring_->odds[j];
    for (const auto& link : wiring_->links(j)) product *= 1 + link.weight * gains_[link.finding];
    return product;
  }

  [[nodiscard]] double log_odds(Index j) const {
    double sum = std::log(wiring_->odds[j]);
    for (const auto& link : wiring_->links(j)) sum += std::log1p(link.weight * gains_[link.finding]);
    return sum;
  }

  /// `odds` of all at once, which is several times faster. Those of active candidates mean nothing.
  LATENT_HOT void all_odds(Vector<double>& odds) const {
    odds.resize(wiring_->odds.size());
    std::copy_n(wiring_->odds.data(), odds.size(), odds.data());
    double* const products = odds.data();
    for (Index i = 0; i < std::ssize(gains_); ++i) {
      const double gain = gains_[i];
      if (gain == 0) continue;
      for (const auto& [j, weight] : wiring_->parents[i]) products[j] *= 1 + weight * gain;
    }
  }

  /// Sets `weights` to the odds of the candidates that are off, and to 0 for the rest, and returns their sum. If that
  /// would overflow, they are scaled down together, to sizes that still dwarf 1.
  LATENT_HOT double weigh_inactive(Vector<double>& weights) const {
    all_odds(weights);
    for (const Index j : active_) weights[j] = 0;
    if (const double sum = sum_of(weights.data(), weights.size()); sum < 1e300) return sum;
    for (Index j = 0; j < weights.size(); ++j) weights[j] = is_on(j) ? -1e300 : log_odds(j);
    const double peak = weights.maxCoeff();
    for (double& weight : weights) weight = weight > peak - 600 ? std::exp(weight - peak + 200) : 0;
    return weights.sum();
  }

  /// The logarithm of how many times likelier the findings would be with other leaks.
  [[nodiscard]] double log_ratio(const std::vector<double>& leaks) const {
    double sum = 0;
    for (Index i = 0; i < std::ssize(leaks); ++i) sum += std::log(either(leaks[i], covered_[i]) / presence(i));
    return sum;
  }

  /// With the true leaks, and up to a constant.
  [[nodiscard]] double log_posterior() const {
    double sum = 0;
    for (const Index j : active_) sum += std::log(wiring_->odds[j]);
    for (Index i = 0; i < std::ssize(gains_); ++i) sum += std::log(either(wiring_->leaks[i], covered_[i]));
    return sum;
  }

 private:
  /// The chance that goes with a finding's exposure, after a change along one of its links.
  [[nodiscard]] double cover(const Wiring::Link& link, std::int64_t exposure) const {
    if (exposure >= 1 << 20)
      return exposure == link.exposure ? link.weight : -std::expm1(-Wiring::quantum * static_cast<double>(exposure));
    // Weights this small are not resolved by whole quanta.
    double chance = 0;
    for (std::size_t p = 0; exposure > 0 && p < wiring_->parents[link.finding].size(); ++p) {
      const auto [j, weight] = wiring_->parents[link.finding][p];
      if (is_on(j)) chance = either(chance, weight);
    }
    return chance;
  }

  [[nodiscard]] double presence(Index i) const { return either(leaks_[i], covered_[i]); }

  /// A further cause of weight w multiplies the finding's probability by 1 + w x its gain.
  void update_gain(Index i) { gains_[i] = (1 - presence(i)) / presence(i); }

  const Wiring* wiring_;
  const double* leaks_ = nullptr;
  std::vector<Index> active_;
  std::uint64_t key_ = 0;
  std::vector<std::uint8_t> is_on_;
  std::vector<std::int64_t> exposures_;
  /// The chance that an active candidate brings each finding about.
  std::vector<double> covered_;
  std::vector<double> gains_;
};

}  // namespace latent::detail
