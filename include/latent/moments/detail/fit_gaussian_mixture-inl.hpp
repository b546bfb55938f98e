#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/mean_starts.hpp>
#include <latent/moments/detail/mixture_em.hpp>
#include <latent/moments/detail/mixture_search.hpp>
#include <latent/moments/detail/mixture_starts.hpp>
#include <latent/moments/detail/polish_gaussian_mixture-inl.hpp>
#include <latent/moments/detail/projection_start.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/fit_gaussian_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>
#include <optional>
#include <utility>
#include <vector>

namespace latent::detail {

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

inline Mixture one_gaussian(const DenseReader& rows, const MixtureRules& rules) {
  return maximize(rules, expect(rows, rules, 1, [](const RowBlock& block) {
                           return Matrix<double>::Zero(1, block.x.cols());
                         }).sums);
}

inline Mixture fit_gaussian_mixture(DenseReader& rows, Index k, const MixtureOptions& options) {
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

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
GaussianMixture<S> fit_gaussian_mixture(const DenseSource& x, Index k, const MixtureOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    return cast_mixture<S>(detail::fit_gaussian_mixture(rows, k, options));
  });
}
LATENT_INSTANTIATE(fit_gaussian_mixture);

template <Real S>
GaussianMixture<S> fit_two_gaussians(const DenseSource& x, const MixtureOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    check_between("X's number of columns", rows.cols(), 1, max_projection_dimension, "the limit");
    const MixtureRules rules = mixture_rules(rows, 2, options);
    const Sphering sphering = sphering_of(second_moment(rows), rules.variances);
    const auto start = projection_start(rows, rules, sphering);
    std::optional<Mixture> mixture;
    if (start) mixture = complete_mixture(rows, rules, *start, options);
    if (!mixture || mixture->report.status == Status::assumption_violated)
      mixture = detail::fit_gaussian_mixture(rows, 2, options);
    return cast_mixture<S>(*mixture);
  });
}
LATENT_INSTANTIATE(fit_two_gaussians);

}  // namespace latent::detail::erased
