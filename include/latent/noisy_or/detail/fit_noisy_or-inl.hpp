#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/noisy_or/detail/absence_moments.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <latent/noisy_or/detail/impute.hpp>
#include <latent/noisy_or/detail/triplets.hpp>
#include <latent/noisy_or/estimate.hpp>
#include <latent/noisy_or/fit_noisy_or.hpp>
#include <vector>

namespace latent::detail {

struct ScoredTriplet {
  Triplet findings = {};
  /// Its weakest pair's coupling.
  double score = -HUGE_VAL;
};

/// The strongest triplet of a cause's children, of which no two share another cause that is still `pending`.
inline ScoredTriplet best_triplet(const AbsenceMoments& moments, const Matrix<double>& pattern,
                                  const std::vector<Index>& pending, Index cause) {
  std::vector<Index> children;
  for (Index i = 0; i < pattern.cols(); ++i) {
    if (pattern(cause, i) > 0) children.push_back(i);
  }
  const Index count = std::ssize(children);
  Matrix<double> scores(count, count);
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      const auto shares = [&](Index j) { return j != cause && pattern(j, children[a]) * pattern(j, children[b]) > 0; };
      scores(a, b) =
          std::any_of(pending.begin(), pending.end(), shares) ? -HUGE_VAL : coupling(moments, children[a], children[b]);
    }
  }
  ScoredTriplet best;
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      for (Index c = 0; c < b && scores(a, b) > best.score; ++c) {
        const double score = std::min({scores(a, b), scores(a, c), scores(b, c)});
        if (score > best.score) best = {{children[a], children[b], children[c]}, score};
      }
    }
  }
  return best;
}

/// Learns the causes that have a singly coupled triplet. Removing them gives others one.
inline Estimate peel_causes(AbsenceMoments& moments, const Matrix<double>& pattern, Report& report) {
  Estimate net(pattern.rows(), pattern.cols());
  net.priors.setConstant(0.05);
  net.weights.topRows(net.causes()) = 0.5 * pattern;
  std::vector<Index> pending = all_indices(net.causes());
  for (bool progress = true; progress;) {
    progress = false;
    for (const Index j : std::vector<Index>(pending)) {
      const auto [triplet, score] = best_triplet(moments, pattern, pending, j);
      if (score < 3) continue;
      const Cause core = solve_triplet(moments, triplet);
      net.priors[j] = core.prior;
      for (Index i = 0; i < net.findings(); ++i) {
        if (pattern(j, i) > 0) net.weights(j, i) = starting_weight(weight_by_triplet(moments, core, triplet, i));
      }
      moments.remove({core.prior, net.weights.row(j)});
      std::erase(pending, j);
      progress = true;
    }
  }
  if (!pending.empty()) {
    report.flag(FindingCode::not_unique, pending.size(), " causes, such as ", pending.front(),
                " have no three clearly coupled findings of their own, so they "
                "started from a guess and may not be identifiable");
  }
  set_leaks(moments, net);
  return net;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
NoisyOrFit<S> fit_noisy_or(const BinaryRows& findings, const Matrix<double>& structure, const NoisyOrOptions& options) {
  const Workers workers(options.run);
  check_at_least("max_iterations", options.max_iterations, Index{1});

  AbsenceMoments moments(workers, findings);
  Report report{.passes = 1};
  Estimate net = peel_causes(moments, structure, report);
  if (workers.proceed({"start", 1, 1}, report) && options.polish) {
    polish(workers, findings, options.max_iterations, false, net, report);
    check_independence(moments, net, report);
  }
  return {net.network<S>(), report};
}
LATENT_INSTANTIATE(fit_noisy_or);

}  // namespace latent::detail::erased
