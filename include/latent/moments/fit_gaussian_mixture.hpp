#pragma once

#include <algorithm>
#include <cmath>
#include <latent/moments/mixture_search.hpp>
#include <latent/moments/mixture_starts.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>
#include <optional>
#include <vector>

namespace latent {
namespace detail {

/// Two unlike methods, moments and likelihood, rarely agree on a wrong answer. They agree if the polish changed each
/// weight by under half, and moved each mean under a third of the way to its nearest neighbour.
inline bool polish_agrees(const Mixture& start, const Mixture& polished) {
  for (Index j = 0; j < start.weights.size(); ++j) {
    if (std::abs(std::log(start.weights[j] / polished.weights[j])) > std::log(1.5)) return false;
    const Spread spread(polished.covariances[j], start.means.cols());
    const double moved = spread.squared_distance(start.means.row(j) - polished.means.row(j));
    for (Index other = 0; other < start.weights.size(); ++other) {
      if (other != j && spread.squared_distance(polished.means.row(other) - polished.means.row(j)) < 9 * moved)
        return false;
    }
  }
  return start.report.status == Status::converged;
}

inline Mixture one_gaussian(const RowPasses& rows, const MixtureRules& rules) {
  return maximize(rules, expect(rows, rules, 1, [](const RowBlock& block) {
                           return Matrix<double>::Zero(1, block.x.cols());
                         }).sums);
}

inline Mixture fit_gaussian_mixture(RowPasses& rows, Index k, const MixtureOptions& options) {
  const MixtureRules rules = mixture_rules(rows, k, options);
  const auto finish = [&](Mixture start) { return complete_mixture(rows, rules, std::move(start), options); };
  if (k == 1) {
    Mixture whole = one_gaussian(rows, rules);
    whole.report.start = MixtureStart::spherical_moments;
    return finish(std::move(whole));
  }

  std::vector<Mixture> starts;
  if (const auto start = start_from_means(rows, rules, k)) {
    if (start->report.status == Status::cancelled) return finish(*start);
    starts.push_back(*start);
    // On a little data the search costs nothing, and moments are at their worst.
    if (options.polish && start->report.status == Status::converged && rows.used_rows() >= 200 * k) {
      Mixture polished =
          em(rows, rules, *start, std::min<Index>(4, options.max_iterations), options.tolerance, "polish");
      if (polish_agrees(*start, polished) && polished.report.status == Status::iteration_limit) {
        polished = em(rows, rules, polished, options.max_iterations, options.tolerance, "polish");
      }
      if (polished.report.status == Status::cancelled || polish_agrees(*start, polished))
        return finish_mixture(rows, rules, polished);
    }
    if (start->report.start == MixtureStart::view_moments && k <= rows.cols())
      starts.push_back(made_valid(rules, spherical_start(rows, rules.variances.sum(), k)));
  }
  if (rules.type == Covariance::full || rows.cols() <= 3 || !options.polish) {
    for (Mixture& start : starts_from_covariances(rows, rules, k)) starts.push_back(std::move(start));
  }
  for (const Mixture& start : starts) {
    if (start.report.status == Status::cancelled) return finish(start);
  }
  if (options.polish || starts.empty()) return finish(MixtureSearch(rows, rules, k).run(starts));
  return finish_mixture(rows, rules, likeliest(rows, rules, std::move(starts)));
}

}  // namespace detail

/// A mixture of k Gaussians for the rows of X (n x d), a matrix or a dense row source.
///
/// It starts from moments: Hsu and Kakade's estimate, or three views of the coordinates. These converge as 1 / sqrt(n)
/// for spherical or axis-aligned components with affinely independent means. If EM then agrees with the start, the fit
/// ends. Otherwise a heuristic search on a subsample compares them with estimates for equal means and with k-means, and
/// splits and merges components. An EM step costs O(k d) a row, or O(k d^2) with full covariances.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_gaussian_mixture(const Data& x, Index k, const MixtureOptions& options = {}) {
  return detail::with_workers(team_of(x), options.run, [&](const Workers& workers) {
    detail::RowPasses rows(workers, x, options.weights);
    return detail::cast_mixture<ScalarOf<Data>>(detail::fit_gaussian_mixture(rows, k, options));
  });
}

/// Two Gaussians of any means and covariances, from Pearson's problem along d^2 / 2 directions (Kalai, Moitra, Valiant
/// 2010), and then EM. It converges as 1 / sqrt(n) if they differ at all. d is at most 60.
///
/// If that gives no sound mixture, it is `fit_gaussian_mixture`'s result, and the report names its start.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_two_gaussians(const Data& x, const MixtureOptions& options = {}) {
  return detail::with_workers(team_of(x), options.run, [&](const Workers& workers) {
    detail::RowPasses rows(workers, x, options.weights);
    detail::check_between("X's number of columns", rows.cols(), 1, detail::max_projection_dimension, "the limit");
    const detail::MixtureRules rules = detail::mixture_rules(rows, 2, options);
    const detail::Sphering sphering = detail::sphering_of(detail::second_moment(rows), rules.variances);
    const auto start = detail::projection_start(rows, rules, sphering);
    std::optional<detail::Mixture> mixture;
    if (start) mixture = detail::complete_mixture(rows, rules, *start, options);
    if (!mixture || mixture->report.status == Status::assumption_violated)
      mixture = detail::fit_gaussian_mixture(rows, 2, options);
    return detail::cast_mixture<ScalarOf<Data>>(*mixture);
  });
}

}  // namespace latent
