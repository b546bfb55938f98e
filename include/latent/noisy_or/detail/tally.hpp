#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <latent/core/workers.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace latent::detail {

/// What cases with known or imputed causes say about each weight, whether or not it is an edge.
class Tally {
 public:
  Tally() = default;
  Tally(const Estimate& net, bool weighs_edges)
      : on_(Vector<double>::Zero(net.weights.rows())),
        unseen_(Matrix<double>::Zero(net.weights.rows(), net.findings())),
        surprise_(unseen_),
        evidence_(unseen_),
        weighs_edges_(weighs_edges) {}

  /// `active` must end with the leak.
  void add(const Estimate& net, std::span<const int> active, std::span<const int> present,
           std::span<const int> unobserved) {
    for (const int j : active) {
      on_[j] += 1;
      for (const int i : unobserved) unseen_(j, i) += 1;
    }
    for (const int i : present) {
      double absence = 1;
      for (const int j : active) absence *= 1 - net.weights(j, i);
      const double inverse = 1 / (1 - absence);
      for (const int j : active) {
        surprise_(j, i) += inverse;
        if (!weighs_edges_ || j == net.causes()) continue;
        const double weight = net.weights(j, i);
        evidence_(j, i) += weight == 0 ? inverse * (inverse - 2)
                                       : -std::log(inverse * std::max(1 - weight - absence, 1e-9 * (1 - weight)));
      }
    }
  }

  Tally& operator+=(const Tally& other) {
    on_ += other.on_;
    unseen_ += other.unseen_;
    surprise_ += other.surprise_;
    evidence_ += other.evidence_;
    return *this;
  }

  /// How often cause j was on while finding i was observed.
  [[nodiscard]] double trials(Index j, Index i) const { return on_[j] - unseen_(j, i); }

  /// A step of EM: a weight becomes the expected share of its trials in which it brought the finding about. Returns the
  /// largest change.
  double update(Estimate& net) const {
    double change = 0;
    const auto set = [&](double& parameter, double value) {
      change = std::max(change, std::abs(Estimate::inside(value) - parameter));
      parameter = Estimate::inside(value);
    };
    for (Index j = 0; j <= net.causes(); ++j) {
      if (j < net.causes()) set(net.priors[j], on_[j] / on_[net.causes()]);
      for (Index i = 0; i < net.findings(); ++i) {
        if (net.weights(j, i) > 0 && trials(j, i) > 0)
          set(net.weights(j, i), net.weights(j, i) * surprise_(j, i) / trials(j, i));
      }
    }
    return change;
  }

  /// Drops the edges that fail a likelihood-ratio test, and adds one for each finding that passes a score test. Returns
  /// how many changed. Each test holds the other weights fixed.
  Index revise_edges(Estimate& net) const {
    // About one in a hundred networks gets a false edge by chance.
    const double bar = std::sqrt(2 * std::log(100 * static_cast<double>(net.weights.size())));
    Index changes = 0;
    for (Index i = 0; i < net.findings(); ++i) {
      std::vector<std::pair<double, Index>> idle;
      std::tuple<double, Index, double> best{bar + 1, -1, 0};
      for (Index j = 0; j < net.causes(); ++j) {
        const double weight = net.weights(j, i);
        if (weight == 0) {
          const double slope = surprise_(j, i) - trials(j, i);
          const double information = evidence_(j, i) + trials(j, i) + 1;
          best = std::max(best, {slope / std::sqrt(information), j, std::min(0.5, slope / information)});
        } else if (2 * (evidence_(j, i) + trials(j, i) * std::log1p(-weight)) < bar * bar) {
          idle.emplace_back(weight * trials(j, i), j);
        }
      }
      // Causes that come together stand in for each other, so the busiest is spared until it has been tried alone.
      if (idle.size() > 1) idle.erase(std::max_element(idle.begin(), idle.end()));
      for (const auto& [work, j] : idle) net.weights(j, i) = 0;
      const auto [score, cause, weight] = best;
      if (cause >= 0) net.weights(cause, i) = weight;
      changes += std::ssize(idle) + Index{cause >= 0};
    }
    return changes;
  }

 private:
  Vector<double> on_;
  Matrix<double> unseen_;
  /// Over the cases where j is on and i is present, the sum of 1 / P(i is present).
  Matrix<double> surprise_;
  /// Their part of an edge's log-likelihood ratio or, where there is none, of its score's variance.
  Matrix<double> evidence_;
  bool weighs_edges_ = false;
};

/// The tally that `add` makes of all the rows. Each part has a tally of its own, so large networks get few parts.
inline Tally tally_rows(const Workers& workers, const Estimate& net, Index rows, bool weighs_edges,
                        const std::function<void(Range, Tally&)>& add) {
  const Index parts = std::clamp<Index>((Index{1} << 20) / net.weights.size(), 2, 64);
  return workers.sum_blocks(rows, std::max<Index>(1024, divide_up(rows, parts)), [&](Range part) {
    Tally tally(net, weighs_edges);
    add(part, tally);
    return tally;
  });
}

}  // namespace latent::detail
