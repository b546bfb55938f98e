#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/logistic.hpp>
#include <latent/noisy_or/detail/exact_posterior-inl.hpp>
#include <latent/noisy_or/detail/explanation.hpp>
#include <latent/noisy_or/detail/most_probable_explanation-inl.hpp>
#include <latent/noisy_or/detail/reduce.hpp>
#include <latent/noisy_or/detail/tilts.hpp>
#include <latent/noisy_or/model.hpp>
#include <latent/noisy_or/variational_posterior.hpp>
#include <utility>
#include <vector>

namespace latent {

namespace detail {

/// Positive findings of which some are replaced by bounds, and the rest are treated exactly.
class Bounds {
 public:
  /// Tightens the upper bound with every finding replaced, and then takes back those that it overrates most.
  Bounds(const Workers& workers, PositiveFindings& positives, Index exact_findings)
      : workers_(workers),
        positives_(positives),
        wiring_(positives),
        log_odds_(wiring_.odds.array().log()),
        places_(positives.leaks.size(), -1) {
    const Index count = std::ssize(positives.leaks);
    for (Index i = 0; i < count; ++i)
      tangents_.push_back({0, std::vector<double>(families_.emplace_back(wiring_, i).size())});
    Vector<double> tilted = log_odds_;
    Vector<double> excess(count);
    for (Index step = 0; step < 6 * count; ++step) {
      const Index i = step % count;
      families_[i].add(tangents_[i], -1, tilted);
      tangents_[i] = best_tangent(families_[i], tilted);
      excess[i] = families_[i].log_mean(tangents_[i], tilted) - families_[i].log_presence(tilted);
      families_[i].add(tangents_[i], 1, tilted);
    }
    for (const Index i : top_indices(excess, exact_findings)) {
      places_[i] = std::ssize(exact_leaks_);
      exact_leaks_.push_back(positives.leaks[i]);
    }
  }

  struct Bound {
    double value = 0;
    Vector<double> marginals = {};
  };

  [[nodiscard]] Bound upper(Report& report) const { return solve(tangents_, report); }

  /// By EM, which finds a local optimum near one likely explanation.
  [[nodiscard]] double lower(const Vector<double>& rough_marginals, Report& report) const {
    Explanation state(wiring_, wiring_.leaks);
    climb(state);
    Vector<double> marginals = 0.1 * rough_marginals;
    for (const Index j : state.active()) marginals[j] += 0.9;
    double best = -HUGE_VAL;
    for (report.iterations = 1; report.iterations < 20; ++report.iterations) {
      std::vector<Tilt> tilts(families_.size());
      for (Index i = 0; i < std::ssize(tilts); ++i) {
        if (places_[i] < 0) tilts[i] = best_jensen(families_[i], marginals);
      }
      const Bound bound = solve(tilts, report);
      if (report.status == Status::cancelled) break;
      const double gain = bound.value - best;
      best = std::max(best, bound.value);
      if (gain < 1e-3 || exact_leaks_.size() == tilts.size()) break;
      marginals = bound.marginals;
    }
    return best;
  }

 private:
  [[nodiscard]] Bound solve(const std::vector<Tilt>& tilts, Report& report) const {
    Bound bound{0, log_odds_};
    Vector<double> tilted = log_odds_;
    for (Index i = 0; i < std::ssize(tilts); ++i) {
      if (places_[i] >= 0) continue;
      families_[i].add(tilts[i], 1, tilted);
      bound.value += tilts[i].constant;
    }
    PositiveFindings rest{exact_leaks_};
    for (Index j = 0; j < tilted.size(); ++j) {
      bound.value += softplus(tilted[j]) - softplus(log_odds_[j]);
      bound.marginals[j] = logistic(tilted[j]);
      Candidate candidate{j, tilted[j]};
      for (const auto [i, weight] : positives_.candidates[j].edges) {
        if (places_[i] >= 0) candidate.edges.push_back({places_[i], weight});
      }
      if (!candidate.edges.empty()) rest.candidates.push_back(std::move(candidate));
    }
    const Elimination solved(workers_, rest, report);
    return {bound.value + solved.log_probability, spread(rest, solved.marginals, bound.marginals)};
  }

  const Workers& workers_;
  const PositiveFindings& positives_;
  Wiring wiring_;
  Vector<double> log_odds_;
  std::vector<Family> families_;
  std::vector<Tilt> tangents_;
  /// Each finding's number among the exact ones, or -1.
  std::vector<Index> places_;
  std::vector<double> exact_leaks_;
};

}  // namespace detail

template <Real S>
VariationalPosterior<S> variational_posterior(const NoisyOr<S>& net, const Evidence& evidence,
                                              const VariationalOptions& options) {
  const Workers workers(options.run);
  detail::check_between("exact_findings", options.exact_findings, 0, detail::most_linked_positives, "the limit");
  detail::Reduction known = detail::reduce(net, evidence);
  const detail::Bounds bounds(workers, known.positives, options.exact_findings);
  Report report;
  const auto [upper, marginals] = bounds.upper(report);
  const double lower = std::min(upper, bounds.lower(marginals, report));
  report.residual = upper - lower;
  if (report.residual > 0.1) {
    report.flag(FindingCode::not_unique, "the bounds hold, but are ", report.residual,
                " apart, so the marginals may be far off; raise exact_findings, or use gibbs_posterior");
  }
  return {detail::spread(known.positives, marginals, known.marginals).template cast<S>(), known.log_probability + lower,
          known.log_probability + upper, report};
}
LATENT_INSTANTIATE(variational_posterior);

}  // namespace latent
