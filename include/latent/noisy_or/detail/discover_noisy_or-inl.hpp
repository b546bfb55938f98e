#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/top_indices.hpp>
#include <latent/noisy_or/detail/absence_moments.hpp>
#include <latent/noisy_or/detail/edge_pattern.hpp>
#include <latent/noisy_or/detail/estimate.hpp>
#include <latent/noisy_or/detail/impute.hpp>
#include <latent/noisy_or/detail/triplets.hpp>
#include <latent/noisy_or/discover_noisy_or.hpp>
#include <latent/noisy_or/estimate.hpp>
#include <latent/noisy_or/fit_noisy_or.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace latent::detail {

/// A cause that a triplet suggests, and how far it is from being a single one.
struct Hypothesis {
  Cause cause = {};
  double misfit = HUGE_VAL;
};

/// The quartet test, on every fourth finding at once. If the triplet is singly coupled, its three pairs agree on each
/// weight. And two causes taken for one would claim a dependence between their children that is not there.
inline Hypothesis test_triplet(AbsenceMoments& moments, const Triplet& triplet) {
  const auto [a, b, c] = triplet;
  const Cause core = solve_triplet(moments, triplet);
  if (core.weights.maxCoeff() > 1.15) return {};
  Hypothesis found{{core.prior, RowVector<double>::Zero(moments.findings())}};
  std::vector<Index> children;
  double discord = 0;
  for (Index x = 0; x < moments.findings(); ++x) {
    const bool is_core = core.weights[x] > 0;
    if (!is_core && std::min({coupling(moments, a, x), coupling(moments, b, x), coupling(moments, c, x)}) < 3) continue;
    const double weight = weight_by_triplet(moments, core, triplet, x);
    if (weight < 0.05) continue;
    children.push_back(x);
    found.cause.weights[x] = starting_weight(weight);
    for (int k = 0; k < 3 && !is_core; ++k)
      discord += std::pow(weight_by_pair(moments, core, triplet[k], triplet[(k + 1) % 3], x) - weight, 2) / 3;
  }
  if (children.size() < 4) return {};
  const auto scaled = [&](Index x) { return found.cause.weights[x] / (1 - core.prior * found.cause.weights[x]); };
  double claimed = 0;
  double missing = 0;
  for (const Index x : children) {
    for (const Index y : children) {
      const double pmi = x < y ? std::log1p(core.prior * (1 - core.prior) * scaled(x) * scaled(y)) : 0;
      claimed += pmi * pmi;
      if (x < y) missing += std::pow(std::max(0.0, pmi - moments.pmi(x, y) - moments.pmi_error(x, y)), 2);
    }
  }
  found.misfit = std::sqrt(missing / claimed + discord / found.cause.weights.squaredNorm());
  return found;
}

/// The best of a few triplets that hold a pair.
inline Hypothesis test_pair(AbsenceMoments& moments, Index a, Index b) {
  Vector<double> scores(moments.findings());
  for (Index x = 0; x < scores.size(); ++x) {
    // A third child of their cause is coupled with both, and explains some of their dependence.
    const bool is_coupled = x != a && x != b && std::min(coupling(moments, a, x), coupling(moments, b, x)) > 5;
    scores[x] = is_coupled ? moments.pmi(a, b) - moments.pmi_given(a, b, x) : 0;
  }
  Hypothesis best;
  for (const Index c : top_indices(scores, 3)) {
    Hypothesis next = scores[c] > 0 ? test_triplet(moments, {a, b, c}) : Hypothesis();
    if (next.misfit < best.misfit) best = std::move(next);
  }
  return best;
}

/// The causes that the moments still hold, the clearest first, each removed as it is found.
inline std::vector<Cause> find_causes(const Workers& workers, AbsenceMoments& moments, Report& report) {
  constexpr double clearly_coupled = 6;
  std::vector<Cause> causes;
  for (const double tolerance : {0.03, 0.06, 0.12, 0.12, 0.24, 0.24}) {
    std::vector<std::tuple<double, Index, Index>> pairs;
    for (Index a = 0; a < moments.findings(); ++a) {
      for (Index b = 0; b < a; ++b) {
        if (coupling(moments, a, b) > clearly_coupled) pairs.emplace_back(-coupling(moments, a, b), a, b);
      }
    }
    std::sort(pairs.begin(), pairs.end());
    // A finding gets only a few tries, which keeps the time in bounds where none succeeds.
    std::vector<int> failures(moments.findings());
    for (const auto& [rank, a, b] : pairs) {
      if (coupling(moments, a, b) <= clearly_coupled || std::max(failures[a], failures[b]) >= 6) continue;
      if (!workers.proceed({"quartets", static_cast<Index>(causes.size()), moments.findings()}, report)) return causes;
      Hypothesis found = test_pair(moments, a, b);
      if (found.misfit < tolerance && std::ssize(causes) < moments.findings()) {
        moments.remove(found.cause);
        causes.push_back(std::move(found.cause));
      } else {
        ++failures[a];
        ++failures[b];
      }
    }
  }
  return causes;
}

/// The estimate's causes that have two findings or more, and some further ones. Any other is only a leak.
inline Estimate with_causes(const Estimate& net, std::vector<Cause> causes) {
  for (Index j = net.causes() - 1; j >= 0; --j) {
    if ((net.weights.row(j).array() > 0).count() >= 2)
      causes.insert(causes.begin(), {net.priors[j], net.weights.row(j)});
  }
  check_learning_size(std::ssize(causes), net.findings());
  Estimate joined(std::ssize(causes), net.findings());
  for (Index j = 0; j < joined.causes(); ++j) {
    joined.priors[j] = causes[j].prior;
    joined.weights.row(j) = causes[j].weights;
  }
  return joined;
}

inline Estimate discover_noisy_or(const BinaryRows& findings, const NoisyOrOptions& options, Report& report) {
  const Workers workers(options.run);
  check_at_least("max_iterations", options.max_iterations, Index{1});
  AbsenceMoments moments(workers, findings);
  Estimate net(0, findings.cols());
  // Polished causes leave cleaner moments, in which weaker ones may show.
  for (int round = 0; round < 4 && !workers.cancelled(); ++round) {
    remove_all(moments, net);
    const std::vector<Cause> news = find_causes(workers, moments, report);
    Estimate next = with_causes(net, news);
    if (round > 0 && news.empty() && next.causes() == net.causes()) break;
    net = std::move(next);
    set_leaks(moments, net);
    if (!options.polish || workers.cancelled()) break;
    polish(workers, findings, options.max_iterations, true, net, report);
  }
  if (options.polish) check_independence(moments, net, report);
  return net;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
NoisyOrFit<S> discover_noisy_or(const BinaryRows& findings, const NoisyOrOptions& options) {
  Report report{.passes = 1};
  const Estimate net = detail::discover_noisy_or(findings, options, report);
  return {net.network<S>(), report};
}
LATENT_INSTANTIATE(discover_noisy_or);

}  // namespace latent::detail::erased
