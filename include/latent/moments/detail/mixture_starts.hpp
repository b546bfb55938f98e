#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/moments/detail/covariance_start.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/detail/mean_starts.hpp>
#include <latent/moments/detail/mixture_em.hpp>
#include <latent/moments/detail/projection_start.hpp>
#include <latent/moments/detail/sample_moments.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <optional>
#include <utility>
#include <vector>

/// Which estimates from moments a mixture's shape allows.
namespace latent::detail {

/// Makes an estimate from moments a mixture of the wanted type. Sampling noise can leave it short of being one, so its
/// variances are kept above a small share of the components' mean one.
inline Mixture made_valid(const MixtureRules& rules, Mixture mixture) {
  constexpr double least_share = 0.05;
  const Index d = rules.dimension();
  mixture.weights = mixture.weights.cwiseMax(1e-4 * mixture.weights.mean() + 1e-12);
  mixture.weights /= mixture.weights.sum();
  RowVector<double> pooled = RowVector<double>::Zero(d);
  for (Index j = 0; j < mixture.weights.size(); ++j)
    pooled += mixture.weights[j] * entrywise(variances_of(mixture.covariances[j], d), positive_part);
  const RowVector<double> least = least_share * pooled + rules.floor;
  for (Matrix<double>& c : mixture.covariances) {
    if (c.rows() == 1) {
      c = as_type(rules.type, variances_of(c, d).cwiseMax(least), d);
    } else {
      const Vector<double> units = least.cwiseSqrt();
      const Eigenpairs<double> pairs = symmetric_eigen(scaled_on_both_sides(c, entrywise(units, inverse_or_zero)));
      const Vector<double> lengths =
          entrywise(pairs.values, [](double value) { return value > 0 ? std::sqrt(value) : 1; });
      const Matrix<double> axes = scaled_columns(scaled_rows(pairs.vectors, units), lengths);
      c = multiply(axes, axes.transpose());
      c += diagonal_matrix(rules.floor);
      c = as_type(rules.type, c, d);
    }
  }
  return mixture;
}

/// The estimate from moments that is made for this type of covariance, or the nearest to it that the shape allows.
inline std::optional<Mixture> start_from_means(const DenseReader& rows, const MixtureRules& rules, Index k) {
  constexpr Index most_components = 200;
  const Index d = rows.cols();
  if (k > most_components) return std::nullopt;
  if (rules.type != Covariance::spherical && d >= std::max<Index>(3, 3 * (k - 1)) && d <= 600)
    return made_valid(rules, axis_aligned_start(rows, k));
  if (k <= d) return made_valid(rules, spherical_start(rows, rules.variances.sum(), k));
  return std::nullopt;
}

inline Mixture likeliest(const DenseReader& rows, const MixtureRules& rules, std::vector<Mixture> mixtures) {
  for (Mixture& mixture : mixtures) mixture = scored(rows, rules, std::move(mixture));
  return mixtures[arg_min(std::ssize(mixtures), [&](Index i) { return -mixtures[i].report.log_likelihood; })];
}

inline std::optional<Mixture> projection_start(const DenseReader& rows, const MixtureRules& rules,
                                               const Sphering& sphering) {
  std::vector<Mixture> starts = projection_starts(rows, sphering);
  if (starts.empty()) return std::nullopt;
  for (Mixture& start : starts) start = made_valid(rules, std::move(start));
  return likeliest(rows, rules, std::move(starts));
}

/// Those that need no difference in the means.
inline std::vector<Mixture> starts_from_covariances(const DenseReader& rows, const MixtureRules& rules, Index k) {
  std::vector<Mixture> starts;
  if (rows.cols() > max_covariance_start_dimension || k > max_covariance_start_components) return starts;
  const Sphering sphering = sphering_of(second_moment(rows), rules.variances);
  if (k <= pair_place(sphering.rank(), 0)) starts.push_back(made_valid(rules, covariance_start(rows, sphering, k)));
  if (const auto start = k == 2 ? projection_start(rows, rules, sphering) : std::nullopt) starts.push_back(*start);
  return starts;
}

}  // namespace latent::detail
