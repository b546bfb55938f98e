#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/top_indices.hpp>
#include <latent/moments/covariance_start.hpp>
#include <latent/moments/mean_starts.hpp>
#include <latent/moments/mixture_em.hpp>
#include <latent/moments/mixture_search.hpp>
#include <latent/moments/projection_start.hpp>
#include <optional>
#include <vector>

namespace latent {

struct MixtureOptions {
  Covariance covariance = Covariance::full;
  /// How many times each row counts. If empty, once.
  Vector<double> weights = {};
  /// Added to every variance. By default a millionth of the column's own, or less if the components are very narrow.
  std::optional<double> variance_floor = {};
  /// Without it the result is the likeliest estimate from moments, or, where there is none, the search's.
  bool polish = true;
  Index max_iterations = 500;
  /// Stop when a step promises less log-likelihood than this, in nats over all rows.
  double tolerance = 1e-3;
  Run run = {};
};

namespace detail {

/// Checks and centres the rows. A constant column borrows the least variance of the others.
inline MixtureRules mixture_rules(RowPasses& rows, Index k, const MixtureOptions& options) {
  check_not_empty("X", rows);
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  check_at_least("variance_floor", options.variance_floor.value_or(0), 0.0);
  RowVector<double> variances = rows.centre();
  check_between("k", k, 1, rows.used_rows(), "the number of rows");
  const double least =
      variances.isZero(0) ? 1 : (variances.array() > 0).select(variances, variances.maxCoeff()).minCoeff();
  variances = variances.cwiseMax(least);
  MixtureRules rules{options.covariance, variances, 1e-6 * variances};
  require(static_cast<double>(k) * static_cast<double>(rules.width()) <= 1e8, k, " covariances of this type in ",
          rows.cols(), " dimensions hold over 1e8 numbers, but must not; use diagonal or spherical ones");
  if (options.variance_floor) rules.floor = (1e-13 * variances).cwiseMax(*options.variance_floor);
  return rules;
}

/// Makes an estimate from moments a mixture of the wanted type. Sampling noise can leave it short of being one, so its
/// variances are kept above a small share of the components' mean one.
inline Mixture made_valid(const MixtureRules& rules, Mixture mixture) {
  constexpr double least_share = 0.05;
  const Index d = rules.dimension();
  mixture.weights = mixture.weights.cwiseMax(1e-4 * mixture.weights.mean() + 1e-12);
  mixture.weights /= mixture.weights.sum();
  RowVector<double> pooled = RowVector<double>::Zero(d);
  for (Index j = 0; j < mixture.weights.size(); ++j)
    pooled += mixture.weights[j] * variances_of(mixture.covariances[j], d).cwiseMax(0);
  const RowVector<double> least = least_share * pooled + rules.floor;
  for (Matrix<double>& c : mixture.covariances) {
    if (c.rows() == 1) {
      c = as_type(rules.type, variances_of(c, d).cwiseMax(least), d);
    } else {
      const Vector<double> units = least.cwiseSqrt();
      const Eigenpairs<double> pairs =
          symmetric_eigen(units.cwiseInverse().asDiagonal() * c * units.cwiseInverse().asDiagonal());
      const Vector<double> lengths = (pairs.values.array() > 0).select(pairs.values, 1).cwiseSqrt();
      const Matrix<double> axes = units.asDiagonal() * pairs.vectors * lengths.asDiagonal();
      c = multiply(axes, axes.transpose());
      c.diagonal() += rules.floor;
      c = as_type(rules.type, c, d);
    }
  }
  return mixture;
}

/// The estimate from moments that is made for this type of covariance, or the nearest to it that the shape allows.
inline std::optional<Mixture> start_from_means(const RowPasses& rows, const MixtureRules& rules, Index k,
                                               Covariance made_for) {
  constexpr Index most_components = 200;
  const Index d = rows.cols();
  if (k > most_components) return std::nullopt;
  if (made_for != Covariance::spherical && d >= std::max<Index>(3, 3 * (k - 1)) && d <= 600)
    return made_valid(rules, axis_aligned_start(rows, k));
  if (k <= d) return made_valid(rules, spherical_start(rows, rules.variances.sum(), k));
  return std::nullopt;
}

/// Those that need no difference in the means.
inline std::vector<Mixture> starts_from_covariances(const RowPasses& rows, const MixtureRules& rules, Index k) {
  std::vector<Mixture> starts;
  if (rows.cols() > max_covariance_start_dimension || k > max_covariance_start_components) return starts;
  const Sphering sphering = sphering_of(second_moment(rows), rules.variances);
  if (k <= pair_place(sphering.rank(), 0)) starts.push_back(made_valid(rules, covariance_start(rows, sphering, k)));
  Random random(rows.workers().run().seed);
  if (k == 2 && sphering.rank() > 0) {
    if (const auto start = projection_start(rows, sphering, random)) starts.push_back(made_valid(rules, *start));
  }
  return starts;
}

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

inline Mixture scored(const RowPasses& rows, const MixtureRules& rules, Mixture mixture) {
  mixture.report.log_likelihood = expect(rows, rules, Densities(mixture), mixture.weights.size()).log_likelihood;
  return mixture;
}

/// EM to the end. Components far narrower than the data would be widened by the default floor, so it then follows them.
inline Mixture polish_mixture(const RowPasses& rows, MixtureRules& rules, Mixture mixture,
                              const MixtureOptions& options) {
  const Index d = rules.dimension();
  if (mixture.report.status == Status::cancelled) return scored(rows, rules, std::move(mixture));
  if (mixture.report.iterations == 0 || mixture.report.status != Status::converged) {
    mixture = em(rows, rules, std::move(mixture), options.max_iterations, options.tolerance, "polish");
  }
  if (options.variance_floor || mixture.report.status == Status::cancelled) return mixture;
  const RowVector<double> floor = variances_of(as_type(rules.type, rules.floor, d), d);
  RowVector<double> pooled = -floor;
  for (Index j = 0; j < mixture.weights.size(); ++j)
    pooled += mixture.weights[j] * variances_of(mixture.covariances[j], d);
  const auto narrow = pooled.array() < 1e3 * floor.array() && pooled.array() > 1e-7 * floor.array();
  if (!narrow.any()) return mixture;
  rules.floor = narrow.select((1e-4 * pooled).cwiseMax(1e-7 * floor), floor);
  return em(rows, rules, std::move(mixture), options.max_iterations, options.tolerance, "polish");
}

/// Sorts the components, moves them back from the rows' origin, and says whether the data supports them.
inline Mixture finish_mixture(const RowPasses& rows, const MixtureRules& rules, const Mixture& mixture) {
  const Index k = mixture.weights.size();
  const Index d = rules.dimension();
  const Matrix<double> floor = as_type(rules.type, rules.floor, d);
  Mixture sorted{Vector<double>(k), Matrix<double>(k, d), {}, mixture.report};
  for (Index place = 0; const Index j : top_indices(mixture.weights, k)) {
    sorted.weights[place] = mixture.weights[j];
    sorted.means.row(place) = mixture.means.row(j) + rows.origin();
    const Matrix<double>& c = sorted.covariances.emplace_back(mixture.covariances[j]);
    const double members = mixture.weights[j] * rows.sample_size();
    if (members < (rules.type == Covariance::full ? static_cast<double>(d) + 0.5 : 1.5)) {
      sorted.report.flag(Status::assumption_violated,
                         concat("component ", place, " rests on ", std::round(10 * members) / 10,
                                " rows, too few for its covariance; use fewer components, or simpler covariances"));
    }
    if ((variances_of(c, d).array() < 2 * variances_of(floor, d).array()).all()) {
      sorted.report.flag(Status::assumption_violated,
                         concat("component ", place, " sits on one point, so its width is just the floor"));
    }
    ++place;
  }
  sorted.report.passes = rows.passes();
  return sorted;
}

inline Mixture complete_mixture(const RowPasses& rows, MixtureRules rules, Mixture start,
                                const MixtureOptions& options) {
  const Mixture mixture =
      options.polish ? polish_mixture(rows, rules, std::move(start), options) : scored(rows, rules, std::move(start));
  return finish_mixture(rows, rules, mixture);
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
  if (const auto start = start_from_means(rows, rules, k, rules.type)) {
    if (start->report.status == Status::cancelled) return finish(*start);
    starts.push_back(*start);
    // On a little data the search costs nothing, and moments are at their worst.
    if (options.polish && start->report.status == Status::converged && rows.used_rows() >= 200 * k) {
      const Mixture polished = em(rows, rules, *start, 4, options.tolerance, "polish");
      if (polished.report.status == Status::cancelled || polish_agrees(*start, polished)) return finish(polished);
    }
    if (start->report.start == MixtureStart::view_moments && k <= rows.cols())
      starts.push_back(made_valid(rules, spherical_start(rows, rules.variances.sum(), k)));
  }
  if (rules.type == Covariance::full || rows.cols() <= 3 || !options.polish) {
    std::ranges::move(starts_from_covariances(rows, rules, k), std::back_inserter(starts));
  }
  const auto cancelled =
      std::ranges::find(starts, Status::cancelled, [](const Mixture& start) { return start.report.status; });
  if (cancelled != starts.end()) return finish(*cancelled);
  if (options.polish || starts.empty()) return finish(MixtureSearch(rows, rules, k).run(starts));
  for (Mixture& start : starts) start = scored(rows, rules, std::move(start));
  return finish_mixture(rows, rules,
                        std::ranges::max(starts, {}, [](const Mixture& start) { return start.report.log_likelihood; }));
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

}  // namespace detail

/// A mixture of k Gaussians for the rows of X (n x d), a matrix or a dense row source.
///
/// It starts from moments: Hsu and Kakade's estimate, or three views of the coordinates. These converge as 1 / sqrt(n)
/// for spherical or axis-aligned components with affinely independent means. If EM then agrees with the start, the fit
/// ends. Otherwise a heuristic search on a subsample compares them with estimates for equal means and with k-means, and
/// splits and merges components. An EM step costs O(k d) a row, or O(k d^2) with full covariances.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_gaussian_mixture(const Data& x, Index k, const MixtureOptions& options = {}) {
  const Workers workers(options.run);
  detail::RowPasses rows(workers, x, options.weights);
  return detail::cast_mixture<ScalarOf<Data>>(detail::fit_gaussian_mixture(rows, k, options));
}

/// Two Gaussians of any means and covariances, from Pearson's problem along d^2 / 2 directions (Kalai, Moitra, Valiant
/// 2010), and then EM. It converges as 1 / sqrt(n) if they differ at all. d is at most 60.
///
/// If no two Gaussians have the sample's moments, it is `fit_gaussian_mixture`'s result, and the report names its
/// start.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_two_gaussians(const Data& x, const MixtureOptions& options = {}) {
  const Workers workers(options.run);
  detail::RowPasses rows(workers, x, options.weights);
  detail::check_between("X's number of columns", rows.cols(), 1, detail::max_projection_dimension, "the limit");
  const detail::MixtureRules rules = detail::mixture_rules(rows, 2, options);
  const detail::Sphering sphering = detail::sphering_of(detail::second_moment(rows), rules.variances);
  Random random(workers.run().seed);
  const auto start = sphering.rank() > 0 ? detail::projection_start(rows, sphering, random) : std::nullopt;
  return detail::cast_mixture<ScalarOf<Data>>(
      start ? detail::complete_mixture(rows, rules, detail::made_valid(rules, *start), options)
            : detail::fit_gaussian_mixture(rows, 2, options));
}

/// EM from `start`, which may have been fitted to other rows, keeping its type of covariance. It finds a local maximum.
template <DenseData Data, Real S>
GaussianMixture<S> polish_gaussian_mixture(const Data& x, const GaussianMixture<S>& start,
                                           MixtureOptions options = {}) {
  const Workers workers(options.run);
  detail::RowPasses rows(workers, x, options.weights);
  detail::Mixture mixture = detail::checked_mixture(start);
  detail::check_columns("X", rows.cols(), "the means", mixture.means.cols());
  options.covariance = detail::type_of(mixture.covariances[0]);
  const detail::MixtureRules rules = detail::mixture_rules(rows, mixture.weights.size(), options);
  mixture.means.rowwise() -= rows.origin();
  for (Matrix<double>& c : mixture.covariances) c += detail::as_type(rules.type, rules.floor, rows.cols());
  return detail::cast_mixture<S>(detail::complete_mixture(rows, rules, std::move(mixture), options));
}

}  // namespace latent
