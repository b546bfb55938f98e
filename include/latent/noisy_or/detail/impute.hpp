#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <latent/core/detail/binary_rows.hpp>
#include <latent/core/detail/iterate.hpp>
#include <latent/core/random.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <latent/noisy_or/detail/tally.hpp>
#include <span>
#include <utility>
#include <vector>

namespace latent::detail {

/// Gibbs sampling of the causes of one fully observed case after another. With so many negative findings the posterior
/// is sharp, and single sites are enough.
class CaseSampler {
 public:
  explicit CaseSampler(const Estimate& net)
      : net_(net), quiet_odds_(net.causes()), parents_(net.findings()), links_(net.causes()), absence_(net.findings()) {
    for (Index j = 0; j < net.causes(); ++j) {
      quiet_odds_[j] = std::log(net.priors[j] / (1 - net.priors[j]));
      for (Index i = 0; i < net.findings(); ++i) {
        const double weight = net.weights(j, i);
        if (weight == 0) continue;
        quiet_odds_[j] += std::log1p(-weight);
        parents_[i].push_back({j, 1 - weight, -std::log1p(-weight)});
      }
    }
  }

  /// Sweeps over a case's causes, which `is_on` holds before and after. They are all off if the case `is_new`.
  LATENT_HOT void sweep(std::span<const int> present, std::uint8_t* is_on, bool is_new, Random& random) {
    odds_ = quiet_odds_;
    for (std::vector<Link>& links : links_) links.clear();
    for (const int i : present) {
      absence_[i] = 1 - net_.weights(net_.causes(), i);
      for (const Link& parent : parents_[i]) {
        links_[parent.other].push_back({i, parent.failure});
        odds_[parent.other] += parent.exposure;
        absence_[i] *= is_on[parent.other] != 0 ? parent.failure : 1;
      }
    }
    for (double& odds : odds_) odds = std::exp(std::max(odds, -600.0));
    if (is_new) explain_greedily(is_on);
    for (int round = 0; round < (is_new ? 4 : 1); ++round) {
      for (Index j = 0; j < net_.causes(); ++j) set(j, random.uniform() * (1 + odds(j, is_on)) > 1, is_on);
    }
  }

 private:
  struct Link {
    Index other = 0;
    /// 1 - weight, and minus its logarithm.
    double failure = 0;
    double exposure = 0;
  };

  /// Given the others. It divides only when it must, since that is slow.
  [[nodiscard]] double odds(Index j, const std::uint8_t* is_on) const {
    double above = odds_[j];
    double below = 1;
    for (const auto& [i, failure, exposure] : links_[j]) {
      above *= is_on[j] != 0 ? failure * (1 - absence_[i]) : 1 - absence_[i] * failure;
      below *= is_on[j] != 0 ? failure - absence_[i] : 1 - absence_[i];
      if (below < 1e-20) above /= std::exchange(below, 1);
    }
    return above / below;
  }

  void set(Index j, bool on, std::uint8_t* is_on) {
    if (on == (std::exchange(is_on[j], on) != 0)) return;
    for (const auto& [i, failure, exposure] : links_[j]) absence_[i] *= on ? failure : 1 / failure;
  }

  /// A plain sweep would favour the causes that come first, and they would be slow to give way.
  void explain_greedily(std::uint8_t* is_on) {
    while (true) {
      std::pair<double, Index> best{1, -1};
      for (Index j = 0; j < net_.causes(); ++j) {
        if (is_on[j] == 0) best = std::max(best, {odds(j, is_on), j});
      }
      if (best.second < 0) return;
      set(best.second, true, is_on);
    }
  }

  const Estimate& net_;
  /// Each cause's log-odds if no finding is present, and its odds given this case's absent ones.
  Vector<double> quiet_odds_;
  Vector<double> odds_;
  std::vector<std::vector<Link>> parents_;
  std::vector<std::vector<Link>> links_;
  std::vector<double> absence_;
};

/// Stochastic EM (Celeux, Diebolt 1985). Each case keeps its imputed causes from one pass to the next.
class Imputation {
 public:
  Imputation(const Workers& workers, const BinaryRows& findings, Index causes)
      : workers_(workers), findings_(findings), is_on_(findings.rows() * causes) {}

  Tally pass(const Estimate& net, bool weighs_edges) {
    const CaseSampler prototype(net);
    const Index first_stream = passes_++ * findings_.rows();
    return tally_rows(workers_, net, findings_.rows(), weighs_edges, [&](Range rows, Tally& tally) {
      CaseSampler sampler = prototype;
      std::vector<int> active;
      for (Index r = rows.begin; r < rows.end; ++r, active.clear()) {
        Random random(workers_.run().seed, first_stream + r);
        std::uint8_t* const is_on = is_on_.data() + r * net.causes();
        sampler.sweep(findings_.ones.row(r), is_on, first_stream == 0, random);
        for (int j = 0; j <= net.causes(); ++j) {
          if (j == net.causes() || is_on[j] != 0) active.push_back(j);
        }
        tally.add(net, active, findings_.ones.row(r), {});
      }
    });
  }

 private:
  const Workers& workers_;
  const BinaryRows& findings_;
  std::vector<std::uint8_t> is_on_;
  Index passes_ = 0;
};

/// Steps until the parameters move no more than the imputations' noise explains, and returns the mean of the last few.
inline void polish(const Workers& workers, const BinaryRows& findings, Index max_iterations, bool revises_edges,
                   Estimate& net, Report& report) {
  // A slow drift shows above the noise only over many steps. With few cases the noise is large, and steps are cheap.
  const Index window = std::min(max_iterations, std::clamp<Index>((1 << 20) / findings.rows(), 4, 64));
  Imputation imputation(workers, findings, net.causes());
  Report windows;
  iterate(workers, {"polish", divide_up(max_iterations, window)}, windows, [&] {
    const Index new_edges =
        revises_edges && windows.iterations > 1 ? imputation.pass(net, true).revise_edges(net) : Index{revises_edges};
    const Estimate first = net;
    Estimate mean(net.causes(), net.findings());
    double wandering = 0;
    for (Index step = 0; step < window; ++step, ++report.iterations, ++report.passes) {
      const Estimate before = net;
      imputation.pass(net, false).update(net);
      wandering += net.squared_distance(before);
      mean.priors += net.priors / static_cast<double>(window);
      mean.weights += net.weights / static_cast<double>(window);
    }
    // At the optimum, noise does not add up: a whole window moves about as far as a few steps.
    const double drift = net.squared_distance(first);
    const double settled =
        static_cast<double>((first.weights.array() > 0).count()) / static_cast<double>(findings.rows());
    if (new_edges > 0 || (drift > 4 * wandering / static_cast<double>(window) && drift > settled)) return false;
    net = mean;
    return true;
  });
  report.end_like(windows);
}

}  // namespace latent::detail
