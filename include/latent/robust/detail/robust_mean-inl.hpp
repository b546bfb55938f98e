#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/robust/detail/components.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/peel_groups.hpp>
#include <latent/robust/detail/spectral_filter.hpp>
#include <latent/robust/robust_mean.hpp>
#include <limits>
#include <utility>
#include <vector>

namespace latent::detail {

/// The total variation distance between the kept rows and the clean ones can be no more than this.
inline double share_in_doubt(double epsilon, Index n, Index kept) {
  const double clean = (1 - epsilon) * static_cast<double>(n);
  return std::min(0.999, 1 - (static_cast<double>(kept) + clean - static_cast<double>(n)) /
                                 std::max(static_cast<double>(kept), clean));
}

inline Vector<double> indicator(const std::vector<Index>& rows, Index n) {
  Vector<double> weights = Vector<double>::Zero(n);
  for (const Index i : rows) weights[i] = 1;
  return weights;
}

/// From `project`'s result, in deviations. What overflows gets the largest score that float can hold.
inline Vector<double> largest_deviations(const Matrix<double>& projections, double radius, double radius_deviation) {
  constexpr double largest = std::numeric_limits<float>::max();
  const Index k = projections.cols() - 1;
  Vector<double> scores(projections.rows());
  for (Index i = 0; i < scores.size(); ++i) {
    const double beyond = projections(i, k) - radius;
    scores[i] = beyond > 0 ? std::fmin(beyond / radius_deviation, largest) : 0;
    for (Index j = 0; j < k; ++j) scores[i] = std::max(scores[i], std::fmin(std::abs(projections(i, j)), largest));
  }
  return scores;
}

/// Fills in what scores need, and the rows' scores.
inline void score_rows(const KeptRows& kept, Matrix<double> directions, double top_deviation,
                       RobustMean<double>& model) {
  const DenseReader& x = kept.data();
  const Vector<double> variances = directions.cwiseProduct(kept.apply(directions)).colwise().sum().cwiseMax(0);
  for (Index j = 0; j < directions.cols(); ++j) {
    const double deviation = std::max(std::sqrt(variances[j]), 1e-7 * top_deviation * directions.col(j).norm());
    directions.col(j) *= deviation > 0 ? 1 / deviation : 0;
  }
  const Matrix<double> projections = project(x, all_indices(x.rows()), kept.mean(), directions);
  std::vector<double> lengths;
  lengths.reserve(kept.rows().size());
  for (const Index i : kept.rows()) lengths.push_back(projections(i, directions.cols()));
  const RobustScale radius(lengths, x.team());
  // In many dimensions lengths hardly vary, and a few percent more is no sign of an outlier.
  const double deviation = std::max({radius.deviation, radius.centre / 20, top_deviation / 20});
  model.scores = largest_deviations(projections, radius.centre, deviation);
  model.directions = directions.transpose() / x.unit();
  model.radius = radius.centre * x.unit();
  model.radius_deviation = deviation * x.unit();
}

inline RobustMean<double> robust_mean(DenseReader x, double epsilon, const RobustMeanOptions& options) {
  check_epsilon(epsilon);
  const bool is_known = options.covariance.size() > 0;
  require(is_known || !options.bounded, "bounded is set, but there is no covariance to be the bound");
  KeptRows kept(x, budget_of(epsilon, x.place().total, is_known ? 2 : 1.25),
                is_known ? std::sqrt(options.covariance.cwiseAbs().maxCoeff()) : 0);
  RobustMean<double> model;
  RobustReport& report = model.report;
  const double slack = options.bounded ? 2 : 1;
  Matrix<double> directions =
      is_known ? spectral_filter(kept, whitening_map(options.covariance, x.cols(), x.unit()), slack, report)
               : peel_groups(kept, report);

  check_no_column_is_lost(x, kept.rows(), kept.variances(), report);
  const Components top = components_of(kept, {Vector<double>::Ones(x.cols())}, std::min<Index>(4, x.cols()), 1e-3);
  directions = side_by_side(directions, top.directions);
  const double top_deviation = std::sqrt(1.002 * top.variances[0]);
  score_rows(kept, directions, top_deviation, model);
  model.mean = x.origin() + x.unit() * kept.mean();
  model.weights = indicator(kept.rows(), x.rows());
  report.passes = x.passes();
  report.residual = static_cast<double>(kept.dropped()) / static_cast<double>(x.place().total);
  report.top_deviation = x.unit() * top_deviation;
  // Two distributions within total variation t have means within sqrt(t / (1 - t)) times the sum of their deviations.
  const double doubt = std::max(0.0, share_in_doubt(epsilon, x.place().total, kept.size()));
  report.error_bound = 2 * report.top_deviation * std::sqrt(doubt / (1 - doubt));
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
RobustMean<S> robust_mean(const DenseSource& x, double epsilon, const RobustMeanOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> RobustMean<S> {
    RobustMean<double> model = detail::robust_mean({workers, x}, epsilon, options);
    return {model.mean.cast<S>(), model.weights.cast<S>(), model.scores.cast<S>(), std::move(model.directions),
            model.radius,         model.radius_deviation,  std::move(model.report)};
  });
}
LATENT_INSTANTIATE(robust_mean);

template <Real S>
Vector<S> outlier_scores(const RobustMean<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) -> Vector<S> {
    DenseReader rows(workers, x);
    check_columns("X", x.cols(), "the mean", model.mean.size());
    check_columns("directions", model.directions.cols(), "the mean", model.mean.size());
    rows.check_finite();
    rows.set_origin(model.mean.template cast<double>());
    rows.set_unit(model.radius > 0 ? model.radius : 1);
    const Matrix<double> projections = project(rows, all_indices(x.rows()), RowVector<double>::Zero(x.cols()),
                                               rows.unit() * model.directions.transpose());
    return largest_deviations(projections, model.radius / rows.unit(), model.radius_deviation / rows.unit())
        .template cast<S>();
  });
}
LATENT_INSTANTIATE_OVERLOAD(outlier_scores, Vector<S>(const RobustMean<S>&, const DenseSource&, const Run&));

}  // namespace latent::detail::erased
