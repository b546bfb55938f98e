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
inline Mixture made_valid(const Regularizer& regularizer, Mixture mixture) {
  constexpr double least_share = 0.05;
  const Index d = regularizer.dimension();
  mixture.weights = mixture.weights.cwiseMax(1e-4 * mixture.weights.mean() + 1e-12);
  mixture.weights /= mixture.weights.sum();
  RowVector<double> pooled = RowVector<double>::Zero(d);
  for (Index j = 0; j < mixture.weights.size(); ++j)
    pooled += mixture.weights[j] * entrywise(variances_of(mixture.covariances[j], d), positive_part);
  const RowVector<double> least = least_share * pooled + regularizer.floor + regularizer.blur;
  for (Matrix<double>& c : mixture.covariances) {
    if (c.rows() == 1) {
      c = as_type(regularizer.type, variances_of(c, d).cwiseMax(least), d);
    } else {
      const Vector<double> units = least.cwiseSqrt();
      const Eigenpairs<double> pairs = eigenpairs(scaled_on_both_sides(c, entrywise(units, inverse_or_zero)));
      const Vector<double> lengths =
          entrywise(pairs.values, [](double value) { return value > 0 ? std::sqrt(value) : 1; });
      const Matrix<double> axes = scaled_columns(scaled_rows(pairs.vectors, units), lengths);
      c = multiply(axes, axes.transpose());
      c += diagonal_matrix(regularizer.floor + regularizer.blur);
      c = as_type(regularizer.type, c, d);
    }
  }
  return mixture;
}

/// The estimate from moments that is made for this type of covariance, or the nearest to it that the shape allows.
inline std::optional<Mixture> start_from_means(const DenseReader& rows, const Regularizer& regularizer, Index k) {
  constexpr Index most_components = 200;
  const Index d = rows.cols();
  if (k > most_components) return std::nullopt;
  if (regularizer.type != Covariance::spherical && d >= std::max<Index>(3, 3 * (k - 1)) && d <= 600)
    return made_valid(regularizer, axis_aligned_start(rows, k));
  if (k <= d) return made_valid(regularizer, spherical_start(rows, regularizer.variances.sum(), k));
  return std::nullopt;
}

inline Mixture likeliest(const DenseReader& rows, const Regularizer& regularizer, std::vector<Mixture> mixtures) {
  for (Mixture& mixture : mixtures) mixture = scored(rows, regularizer, std::move(mixture));
  return mixtures[arg_min(std::ssize(mixtures), [&](Index i) { return -mixtures[i].report.log_likelihood; })];
}

inline std::optional<Mixture> projection_start(const DenseReader& rows, const Regularizer& regularizer,
                                               const Whitening<double>& whitening) {
  std::vector<Mixture> starts = projection_starts(rows, whitening);
  if (starts.empty()) return std::nullopt;
  for (Mixture& start : starts) start = made_valid(regularizer, std::move(start));
  return likeliest(rows, regularizer, std::move(starts));
}

/// Those that need no difference in the means.
inline std::vector<Mixture> starts_from_covariances(const DenseReader& rows, const Regularizer& regularizer, Index k) {
  std::vector<Mixture> starts;
  if (rows.cols() > max_covariance_start_dimension || k > max_covariance_start_components) return starts;
  const Whitening<double> whitening = full_whitening(second_moment(rows), regularizer.variances);
  if (k <= pair_place(whitening.map.cols(), 0))
    starts.push_back(made_valid(regularizer, covariance_start(rows, whitening, k)));
  if (const auto start = k == 2 ? projection_start(rows, regularizer, whitening) : std::nullopt)
    starts.push_back(*start);
  return starts;
}

}  // namespace latent::detail
