#pragma once

#include <algorithm>
#include <cmath>
#include <latent/moments/detail/mixture_search.hpp>
#include <latent/moments/detail/mixture_starts.hpp>
#include <latent/moments/detail/mixture_verdict.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

/// The polish of an estimate from moments, if it stays near that.
inline std::optional<Mixture> polished_in_place(const MixtureFit& fit, const Mixture& start) {
  constexpr Index first_steps = 4;
  constexpr double most_weight_ratio = 1.5;
  const auto agrees = [&](const Mixture& polished) {
    const Densities densities(polished);
    return (polished.weights.cwiseQuotient(start.weights).array().log().abs() < std::log(most_weight_ratio)).all() &&
           polish_agrees(fit.k, [&](Index i, bool from_start, Index j) {
             return std::sqrt(densities.factor(j).squared_distance((from_start ? start : polished).means.row(i) -
                                                                   polished.means.row(j)));
           });
  };
  const Mixture polished = polish_while_agreeing(
      start, first_steps, fit.options.max_iterations,
      [&](const Mixture& from, Index steps) { return fit.polished(from, steps); }, agrees);
  return agrees(polished) ? std::optional(polished) : std::nullopt;
}

inline Mixture searched(MixtureFit& fit, const std::vector<Mixture>& starts, const Regularizer& regularizer) {
  const DenseReader& rows = fit.rows;
  // Enough rows to tell good starts from bad, and to hold a component that is 50 times smaller than others.
  const Index wanted = fit.sample_size(std::max<Index>({10000, 500 * fit.k, 10 * fit.k * fit.regularizer.width()}));
  const Subsample sample = fit.distinct_sample(wanted);
  MixtureMoves moves(rows.workers(), sample, regularizer);
  Clustering best = search_mixture(moves, sample, fit.k, starts);
  return trimmed(moves, sharpened(moves, std::move(best), fit.regularizer), fit.regularizer);
}

inline Mixture fit_gaussian_mixture(MixtureFit& fit) {
  constexpr Index rows_to_trust_moments = 200;  // for each component; on fewer the search costs next to nothing
  const DenseReader& rows = fit.rows;
  const Regularizer& regularizer = fit.regularizer;
  if (fit.k == 1) {
    const auto all_in_one = [](const RowBlock& block) { return Matrix<double>::Zero(1, block.x.cols()); };
    Mixture whole = maximize(regularizer, expect(rows, regularizer, 1, all_in_one).sums);
    whole.report.start = MixtureStart::spherical_moments;
    return polished_and_judged(fit, whole);
  }

  std::vector<Mixture> starts;
  if (const auto start = start_from_means(rows, regularizer, fit.k)) {
    starts.push_back(*start);
    if (fit.options.polish && start->report.status == Status::converged &&
        rows.used_rows() >= rows_to_trust_moments * fit.k) {
      if (const auto polished = polished_in_place(fit, *start)) {
        Mixture mixture = judged(fit, *polished);
        if (mixture.report.findings.empty()) return mixture;
      }
    }
    if (rows.workers().cancelled()) return polished_and_judged(fit, *start);
    if (start->report.start == MixtureStart::view_moments && fit.k <= rows.cols())
      starts.push_back(made_valid(regularizer, spherical_start(rows, regularizer.variances.sum(), fit.k)));
  }
  if (regularizer.type == Covariance::full || rows.cols() <= 3 || !fit.options.polish) {
    for (Mixture& start : starts_from_covariances(rows, regularizer, fit.k)) starts.push_back(std::move(start));
  }
  if (!fit.options.polish && !starts.empty())
    return polished_and_judged(fit, likeliest(rows, regularizer, std::move(starts)));
  Mixture mixture = polished_and_judged(fit, searched(fit, starts, fit.coarse_regularizer()));
  // With a floor of the caller's own, tied values may make the clusters where nothing else does.
  if (!fit.options.variance_floor || mixture.report.status != Status::assumption_violated ||
      largest_size(fit.resolution.coarse) == 0)
    return mixture;
  const Mixture tied = polished_and_judged(fit, searched(fit, starts, regularizer));
  return tied.report.status == Status::assumption_violated ? mixture : tied;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
GaussianMixture<S> fit_gaussian_mixture(const DenseSource& x, Index k, const MixtureOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    MixtureFit fit(rows, k, options);
    return cast_mixture<S>(detail::fit_gaussian_mixture(fit));
  });
}
LATENT_INSTANTIATE(fit_gaussian_mixture);

template <Real S>
GaussianMixture<S> fit_two_gaussians(const DenseSource& x, const MixtureOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    check_between("X's number of columns", rows.cols(), 1, max_projection_dimension, "the limit");
    MixtureFit fit(rows, 2, options);
    std::optional<Mixture> mixture =
        projection_start(rows, fit.regularizer, full_whitening(second_moment(rows), fit.regularizer.variances));
    if (mixture) mixture = polished_and_judged(fit, *mixture);
    if (!mixture || mixture->report.status == Status::assumption_violated) mixture = detail::fit_gaussian_mixture(fit);
    return cast_mixture<S>(*mixture);
  });
}
LATENT_INSTANTIATE(fit_two_gaussians);

}  // namespace latent::detail::erased
