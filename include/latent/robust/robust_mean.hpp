#pragma once

#include <algorithm>
#include <cmath>
#include <latent/robust/peel_groups.hpp>
#include <latent/robust/spectral_filter.hpp>
#include <limits>
#include <vector>

namespace latent {

struct RobustMeanOptions {
  /// The clean rows' covariance, if it is known: one variance (1 x 1), one for each column (1 x d), or d x d.
  Matrix<double> covariance = {};
  /// Whether it is only an upper bound, or the clean rows have heavy tails.
  bool bounded = false;
  Run run = {};
};

/// `residual` is the share of the rows that was dropped.
struct RobustReport : Report {
  /// The certificate: the kept rows' largest deviation in any direction.
  double top_deviation = 0;
  /// On the distance from `mean` to the mean of the clean rows, whatever the others are.
  double error_bound = 0;
};

template <Real S>
struct RobustMean {
  RowVector<S> mean = {};
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  /// `outlier_scores` of the rows.
  Vector<S> scores = {};
  /// The directions that scores look along, as rows, each divided by the kept rows' deviation along it.
  Matrix<double> directions = {};
  /// The median and the deviation of the kept rows' distances from the mean.
  double radius = 0;
  double radius_deviation = 0;
  RobustReport report = {};
};

namespace detail {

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
  const RowPicker& x = kept.data();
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
  model.directions = directions.transpose() / x.unit;
  model.radius = radius.centre * x.unit;
  model.radius_deviation = deviation * x.unit;
}

inline RobustMean<double> robust_mean(RowPicker x, double epsilon, const RobustMeanOptions& options) {
  check_epsilon(epsilon);
  const bool is_known = options.covariance.size() > 0;
  require(is_known || !options.bounded, "bounded is set, but there is no covariance to be the bound");
  KeptRows kept(x, budget_of(epsilon, x.place().total, is_known ? 2 : 1.25),
                is_known ? std::sqrt(options.covariance.cwiseAbs().maxCoeff()) : 0);
  RobustMean<double> model;
  RobustReport& report = model.report;
  const double slack = options.bounded ? 2 : 1;
  Matrix<double> directions =
      is_known ? spectral_filter(kept, whitening_lens(options.covariance, x.cols(), x.unit), slack, report)
               : peel_groups(kept, report);

  check_no_column_is_lost(x, kept.rows(), kept.variances(), report);
  const Components top = components_of(kept, {Vector<double>::Ones(x.cols())}, std::min<Index>(4, x.cols()), 1e-3);
  directions = side_by_side(directions, top.directions);
  const double top_deviation = std::sqrt(1.002 * top.variances[0]);
  score_rows(kept, directions, top_deviation, model);
  model.mean = x.origin + x.unit * kept.mean();
  model.weights = indicator(kept.rows(), x.rows());
  report.passes = x.passes();
  report.residual = static_cast<double>(kept.dropped()) / static_cast<double>(x.place().total);
  report.top_deviation = x.unit * top_deviation;
  // Two distributions within total variation t have means within sqrt(t / (1 - t)) times the sum of their deviations.
  const double doubt = std::max(0.0, share_in_doubt(epsilon, x.place().total, kept.size()));
  report.error_bound = 2 * report.top_deviation * std::sqrt(doubt / (1 - doubt));
  return model;
}

}  // namespace detail

/// The mean of the clean rows of X (n x d), when a share `epsilon` of them may be anything at all.
///
/// Outliers can move the mean far only by making some variance large, so rows are dropped along the top principal
/// components. With the covariance known, that is the spectral filter, whose error is O(epsilon sqrt(log 1 / epsilon))
/// deviations on Gaussian rows, and O(sqrt(epsilon)) under a bound, in any dimension (Diakonikolas et al. 2017).
/// Without it, a heuristic drops groups that stand apart, and leaves skewed or heavy-tailed data alone. The report's
/// bound holds either way, if the clean rows vary no more than the kept ones. It costs a Gram product and O(n d) a
/// round, in O(n + d^2) memory; past d = 2,048 or n, the covariance is not formed.
template <DenseData Data>
RobustMean<ScalarOf<Data>> robust_mean(const Data& x, double epsilon, const RobustMeanOptions& options = {}) {
  using S = ScalarOf<Data>;
  return detail::with_workers(team_of(x), options.run, [&](const Workers& workers) -> RobustMean<ScalarOf<Data>> {
    RobustMean<double> model = detail::robust_mean({workers, x}, epsilon, options);
    return {model.mean.cast<S>(), model.weights.cast<S>(), model.scores.cast<S>(), std::move(model.directions),
            model.radius,         model.radius_deviation,  std::move(model.report)};
  });
}

/// For each row, the most deviations that it lies out: along one of the model's directions, or in its distance from the
/// mean.
template <Real S, DenseData Data>
Vector<S> outlier_scores(const RobustMean<S>& model, const Data& x, const Run& run = {}) {
  return detail::with_workers(team_of(x), run, [&](const Workers& workers) -> Vector<S> {
    detail::RowPicker rows(workers, x);
    detail::check_columns("X", x.cols(), "the mean", model.mean.size());
    detail::check_columns("directions", model.directions.cols(), "the mean", model.mean.size());
    detail::RowPasses(workers, x).check_finite();
    rows.origin = model.mean.template cast<double>();
    rows.unit = model.radius > 0 ? model.radius : 1;
    const Matrix<double> projections =
        detail::project(rows, detail::all_indices(x.rows()), RowVector<double>::Zero(x.cols()),
                        rows.unit * model.directions.transpose());
    return detail::largest_deviations(projections, model.radius / rows.unit, model.radius_deviation / rows.unit)
        .template cast<S>();
  });
}

}  // namespace latent
