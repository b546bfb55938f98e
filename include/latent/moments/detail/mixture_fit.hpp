#pragma once

#include <algorithm>
#include <cmath>
#include <latent/moments/detail/mixture_em.hpp>
#include <latent/moments/detail/resolution.hpp>
#include <latent/moments/detail/subsample.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

/// What the stages of one fit share.
class MixtureFit {
 public:
  /// Checks and centres the rows.
  MixtureFit(DenseReader& all_rows, Index components, const MixtureOptions& fit_options)
      : rows(all_rows),
        k(components),
        options(fit_options),
        variances(checked_variances(all_rows)),
        sample(subsample(rows, positive_variances(), verdict_size())),
        resolution(sample.rows, variances, rows.total_weight() != static_cast<double>(rows.used_rows())),
        regularizer{options.covariance, positive_variances(),
                    (1e-12 * positive_variances()).cwiseMax(options.variance_floor.value_or(0)),
                    options.variance_floor ? 0 : 1e-6,
                    (options.polish && !options.variance_floor ? 1 : 0) * resolution.rounding} {
    require(static_cast<double>(k) * static_cast<double>(regularizer.width()) <= 1e8, k,
            " covariances of this type in ", rows.cols(),
            " dimensions hold over 1e8 numbers, but must not; use diagonal or spherical ones");
  }

  /// As many rows as are wanted, within an eighth of the data's memory or 16 MB.
  [[nodiscard]] Index sample_size(Index wanted) const {
    return std::max(20 * k, std::min(wanted, std::max(rows.used_rows() / 8, (Index{1} << 21) / rows.cols())));
  }

  /// For comparing mixtures. Flags and ratings must not lead, nor a narrow component gain by its floor where columns
  /// are collinear.
  [[nodiscard]] Regularizer coarse_regularizer() const {
    Regularizer coarse = regularizer;
    coarse.blur = resolution.coarse;
    coarse.own_share = 0;
    return coarse;
  }

  /// The sample, once it has about this many rows, with copies counted once.
  [[nodiscard]] Subsample distinct_sample(Index wanted) {
    const Index at_hand = sample.rows.rows();
    if (at_hand < rows.used_rows() && (wanted >= rows.used_rows() || 2 * wanted > 3 * at_hand))
      sample = subsample(rows, regularizer.variances, wanted);
    const bool rows_can_coincide = resolution.log_cells < 2 * std::log(rows.sample_size());  // as birthdays do
    return without_copies(sample, regularizer.variances, rows_can_coincide);
  }

  [[nodiscard]] Mixture polished(Mixture mixture, Index steps) const {
    return em(rows, regularizer, std::move(mixture), steps, options.tolerance, "polish");
  }

  [[nodiscard]] bool has_too_few_rows(const Mixture& mixture, Index j) const {
    return mixture.weights[j] * rows.sample_size() < fewest_members(regularizer.type, rows.cols());
  }

  const DenseReader& rows;
  Index k;
  const MixtureOptions& options;
  Index earlier_passes = rows.passes();
  /// Of the columns; 0 for a constant one.
  RowVector<double> variances;
  Subsample sample;
  Resolution resolution;
  Regularizer regularizer;

 private:
  RowVector<double> checked_variances(DenseReader& all_rows) const {
    check_not_empty("X", rows);
    check_at_least("max_iterations", options.max_iterations, Index{1});
    check_at_least("tolerance", options.tolerance, 0.0);
    check_at_least("variance_floor", options.variance_floor.value_or(0), 0.0);
    RowVector<double> own = all_rows.centre();
    check_between("k", k, 1, rows.used_rows(), "the number of rows");
    return own;
  }

  /// Enough rows to show a component that holds two groups, yet few beside the passes over all of them.
  [[nodiscard]] Index verdict_size() const {
    return sample_size(std::clamp<Index>(rows.used_rows() / 20, 1000, std::max<Index>(2000, 100 * k)));
  }

  /// A constant column borrows the least variance of the others.
  [[nodiscard]] RowVector<double> positive_variances() const {
    const double largest = largest_size(variances);
    return variances.cwiseMax(
        largest == 0 ? 1 : entrywise(variances, [&](double own) { return own > 0 ? own : largest; }).minCoeff());
  }
};

/// Rounding to float must leave a full covariance positive definite, so its diagonal is raised by as much as that
/// needs.
template <Real S>
GaussianMixture<S> cast_mixture(const Mixture& mixture) {
  GaussianMixture<S> model{mixture.weights.cast<S>(), mixture.means.cast<S>(), {}, mixture.report};
  for (const Matrix<double>& c : mixture.covariances) {
    Matrix<S>& own = model.covariances.emplace_back(c.cast<S>());
    if (c.rows() > 1 && !std::isfinite(CovarianceFactor(own.template cast<double>(), c.rows()).log_determinant)) {
      own.diagonal() *= 1 + static_cast<S>(c.rows()) * std::numeric_limits<S>::epsilon();
    }
  }
  return model;
}

}  // namespace latent::detail
