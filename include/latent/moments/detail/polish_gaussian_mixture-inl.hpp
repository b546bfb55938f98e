#pragma once

#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/mixture_em.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

/// Checks and centres the rows. A constant column borrows the least variance of the others.
inline MixtureRules mixture_rules(DenseReader& rows, Index k, const MixtureOptions& options) {
  check_not_empty("X", rows);
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("variance_floor", options.variance_floor.value_or(0), 0.0);
  RowVector<double> variances = rows.centre();
  check_between("k", k, 1, rows.used_rows(), "the number of rows");
  const double largest = largest_size(variances);
  const double least =
      largest == 0 ? 1 : entrywise(variances, [&](double own) { return own > 0 ? own : largest; }).minCoeff();
  variances = variances.cwiseMax(least);
  MixtureRules rules{options.covariance, variances, 1e-12 * variances, options.variance_floor ? 0 : 1e-6};
  require(static_cast<double>(k) * static_cast<double>(rules.width()) <= 1e8, k, " covariances of this type in ",
          rows.cols(), " dimensions hold over 1e8 numbers, but must not; use diagonal or spherical ones");
  if (options.variance_floor) rules.floor = rules.floor.cwiseMax(*options.variance_floor);
  return rules;
}

/// Sorts the components, moves them back from the rows' origin, and says whether the data supports them.
inline Mixture finish_mixture(const DenseReader& rows, const MixtureRules& rules, const Mixture& mixture) {
  const Index k = mixture.weights.size();
  const Index d = rules.dimension();
  Mixture sorted{Vector<double>(k), Matrix<double>(k, d), {}, mixture.report};
  for (Index place = 0; const Index j : top_indices(mixture.weights, k)) {
    sorted.weights[place] = mixture.weights[j];
    for (Index i = 0; i < d; ++i) sorted.means(place, i) = mixture.means(j, i) + rows.origin()[i];
    const Matrix<double>& c = sorted.covariances.emplace_back(mixture.covariances[j]);
    const double members = mixture.weights[j] * rows.sample_size();
    if (members < (rules.type == Covariance::full ? static_cast<double>(d) + 0.5 : 1.5)) {
      sorted.report.flag(Status::assumption_violated,
                         concat("component ", place, " rests on ", std::round(10 * members) / 10,
                                " rows, too few for its covariance; use fewer components, or simpler covariances"));
    }
    if (rules.columns_under(2, c) == d) {
      sorted.report.flag(Status::assumption_violated,
                         concat("component ", place, " sits on one point, so its width is just the floor"));
    }
    ++place;
  }
  sorted.report.passes = rows.passes();
  return sorted;
}

/// Runs EM, if it is wanted, and finishes.
inline Mixture complete_mixture(const DenseReader& rows, const MixtureRules& rules, Mixture mixture,
                                const MixtureOptions& options) {
  if (!options.polish || mixture.report.status == Status::cancelled) {
    mixture = scored(rows, rules, std::move(mixture));
  } else {
    mixture = em(rows, rules, std::move(mixture), options.max_iterations, options.tolerance, "polish");
  }
  return finish_mixture(rows, rules, mixture);
}

/// Rounding to float must leave a full covariance positive definite, so its diagonal is raised by as much as that
/// needs.
template <Real S>
GaussianMixture<S> cast_mixture(const Mixture& mixture) {
  GaussianMixture<S> model{mixture.weights.cast<S>(), mixture.means.cast<S>(), {}, mixture.report};
  for (const Matrix<double>& c : mixture.covariances) {
    Matrix<S>& own = model.covariances.emplace_back(c.cast<S>());
    if (c.rows() > 1 && !std::isfinite(Spread(own.template cast<double>(), c.rows()).log_determinant)) {
      own.diagonal() *= 1 + static_cast<S>(c.rows()) * std::numeric_limits<S>::epsilon();
    }
  }
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
GaussianMixture<S> polish_gaussian_mixture(const DenseSource& x, const GaussianMixture<S>& start,
                                           MixtureOptions options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) {
    DenseReader rows(workers, x, options.weights);
    Mixture mixture = checked_mixture(start);
    check_columns("X", rows.cols(), "the means", mixture.means.cols());
    options.covariance = type_of(mixture.covariances[0]);
    const MixtureRules rules = mixture_rules(rows, mixture.weights.size(), options);
    mixture.means.rowwise() -= rows.origin();
    for (Matrix<double>& c : mixture.covariances) c += as_type(rules.type, rules.floor, rows.cols());
    return cast_mixture<S>(complete_mixture(rows, rules, std::move(mixture), options));
  });
}
LATENT_INSTANTIATE(polish_gaussian_mixture);

}  // namespace latent::detail::erased
