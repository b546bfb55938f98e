#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/logistic.hpp>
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

// Outlier scores from Mahalanobis distances, under a covariance that has a few principal components of its own and one
// variance for the rest (Tipping, Bishop 1999). So they cost O(n d) in any dimension.

/// Robust deviations that few clean rows pass (Iglewicz, Hoaglin 1993).
inline constexpr double outlying_score = 3.5;

/// For each column. With fewer, a row would seem far merely for having been left out of the covariance.
inline constexpr Index rows_for_a_covariance = 10;

/// For each picked row, its distance, and then the most deviations that it lies out along one of the directions. The
/// model is in the reader's frame. What overflows gets the largest value that float can hold.
inline Matrix<double> distances_of(const DenseReader& x, const std::vector<Index>& picked,
                                   const RobustMean<double>& model) {
  constexpr double largest = std::numeric_limits<float>::max();
  const Index d = x.cols();
  const Index k = model.axes.rows();
  const Matrix<double> both = side_by_side(model.axes.transpose(), model.directions.transpose());
  const auto scaled_square = [](const auto& offset, const auto& scale) LATENT_INLINE { return square(offset * scale); };
  return x.map(picked, 2, [&](Matrix<double>& rows, Index) {
    for (Index i = 0; i < rows.rows(); ++i) add_scaled(-1.0, model.mean.data(), row_of(rows, i), d);
    const Matrix<double> along = multiply(rows, both);
    Matrix<double> result = Matrix<double>::Zero(rows.rows(), 2);
    for (Index i = 0; i < rows.rows(); ++i) {
      const double whole = sum_along(d, scaled_square, row_of(std::as_const(rows), i), model.scales.data());
      result(i, 0) = std::fmin(std::sqrt(positive_part(whole - dot(row_of(along, i), row_of(along, i), k))), largest);
      for (Index j = k; j < along.cols(); ++j)
        result(i, 1) = std::max(result(i, 1), std::fmin(std::abs(along(i, j)), largest));
    }
    return result;
  });
}

/// The soft floor at 0 keeps the order of the rows that are nearer than usual.
inline Vector<double> scores_from(const Matrix<double>& distances, const RobustMean<double>& model) {
  return tabulate(distances.rows(), [&](Index i) {
    const double beyond = softplus((distances(i, 0) - model.radius) / model.radius_deviation);
    return std::min<double>(std::max(beyond, distances(i, 1)), std::numeric_limits<float>::max());
  });
}

/// Sets `scales` and `axes` from the correlations of these rows, whose columns are divided by `deviations`.
inline void fit_distance(const KeptRows& rows, const RowVector<double>& deviations, RobustMean<double>& model) {
  constexpr Index most_axes = 32;
  constexpr double rows_for_an_axis = 10;
  constexpr double ridge = 0.03;  // or a direction of next to no variance would outweigh all the others
  const Index d = deviations.size();
  const RowVector<double> inverses = deviations.cwiseInverse();
  const Index k =
      std::clamp<Index>(std::lround(static_cast<double>(rows.size()) / rows_for_an_axis), 1, std::min(d, most_axes));
  const Components top = components_of(rows, {inverses.transpose()}, k, 0.05);
  const double total = rows.variances().dot(inverses.cwiseAbs2());
  const auto rest_after = [&](Index used) {
    return ridge +
           (used < d ? positive_part(total - top.variances.head(used).sum()) / static_cast<double>(d - used) : 0);
  };
  // With few rows, an axis that is only noise would bring them nearer than new rows are.
  const double edge = rows.size() < rows_for_a_covariance * d ? gaussian_edge(d, rows.size()) : 0;
  Index used = 0;
  while (used < k && top.variances[used] > edge * rest_after(used + 1)) ++used;
  const double rest = rest_after(used);
  const auto relief = [&](double variance) { return std::sqrt(positive_part(1 / rest - 1 / (variance + ridge))); };
  model.scales = inverses / std::sqrt(rest);
  model.axes = scaled_columns(top.directions, entrywise(top.variances, relief)).leftCols(used).transpose();
}

/// Fills in what scores need, in the reader's frame, and the rows' scores. `directions` gave dropped rows away.
inline void score_rows(const KeptRows& kept, Matrix<double> directions, double top_deviation,
                       RobustMean<double>& model) {
  constexpr double trimmed_share = 0.125;
  constexpr Index most_trimmed_columns = 64;  // beyond that one row masks another too little to pay for a pass
  const DenseReader& x = kept.data();
  const auto d = static_cast<double>(x.cols());
  const double least = 1e-7 * (top_deviation > 0 ? top_deviation : 1);  // for what is constant among the kept rows
  model.mean = kept.mean();
  const RowVector<double> deviations =
      entrywise(kept.variances(), [&](double variance) { return variance > 0 ? std::sqrt(variance) : least; });
  model.directions.resize(0, x.cols());
  fit_distance(kept, deviations, model);
  // The outliers that were kept mask each other, so one concentration step leaves the farthest rows out.
  if (kept.size() >= rows_for_a_covariance * x.cols() && x.cols() <= most_trimmed_columns) {
    const std::vector<double> distances = column_of(distances_of(x, kept.rows(), model), 0);
    const double edge = quantile_of(x.team(), distances, 1 - trimmed_share);
    std::vector<Index> farthest = all_indices(std::ssize(distances));
    std::erase_if(farthest, [&](Index place) { return distances[place] <= edge; });
    KeptRows nearest = kept;
    nearest.drop(kept.rows_at(std::move(farthest)));
    // Unless they are all the rows that have some flag.
    if (count_above(nearest.variances(), 0) == count_above(kept.variances(), 0))
      fit_distance(nearest, deviations, model);
  }
  if (directions.cols() > 0) {
    const Vector<double> variances = column_dots(directions, kept.apply(directions)).cwiseMax(0);
    for (Index j = 0; j < directions.cols(); ++j)
      directions.col(j) /= std::max(std::sqrt(variances[j]), least * directions.col(j).norm() + 1e-300);
    model.directions = directions.transpose();
  }
  const Matrix<double> distances = distances_of(x, all_indices(x.rows()), model);
  std::vector<double> usual(kept.rows().size());
  std::ranges::transform(kept.rows(), usual.begin(), [&](Index i) { return distances(i, 0); });
  const RobustScale radius(std::move(usual), x.team());
  model.radius = radius.centre;
  // No less than Gaussian rows have. In many dimensions that is little, and a few percent more is no sign of an
  // outlier.
  model.radius_deviation = std::max({radius.deviation, radius.centre / std::sqrt(2 * d), radius.centre / 20, 0.1});
  model.report.cutoff = outlying_score;
  model.scores = scores_from(distances, model);
}

/// The same model for rows that are `unit` times as large.
template <Real To, Real From>
RobustMean<To> in_units(const RobustMean<From>& model, const RowVector<double>& mean, double unit) {
  return {mean.cast<To>(),
          model.weights.template cast<To>(),
          model.scores.template cast<To>(),
          model.directions / unit,
          model.radius,
          model.radius_deviation,
          model.report,
          model.scales / unit,
          model.axes / unit};
}

/// In the reader's frame.
inline RobustMean<double> robust_mean(DenseReader& x, double epsilon, const RobustMeanOptions& options) {
  check_epsilon(epsilon);
  const bool is_known = options.covariance.size() > 0;
  require(is_known || !options.bounded, "bounded is set, but there is no covariance to be the bound");
  KeptRows kept(x, epsilon, is_known ? 2 : usual_allowance,
                is_known ? std::sqrt(options.covariance.cwiseAbs().maxCoeff()) : 0);
  RobustMean<double> model;
  RobustReport& report = model.report;
  const double slack = options.bounded ? 2 : 1;
  Matrix<double> directions =
      is_known ? spectral_filter(kept, whitening_map(options.covariance, x.cols(), x.unit()), slack, report)
               : peel_groups(kept, report);

  check_no_column_is_lost(x, kept.rows(), kept.variances(), report);
  const double top_deviation = std::sqrt(
      1.002 * components_of(kept, {Vector<double>::Ones(x.cols())}, std::min<Index>(4, x.cols()), 1e-3).variances[0]);
  score_rows(kept, std::move(directions), top_deviation, model);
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
    DenseReader rows(workers, x);
    const RobustMean<double> model = detail::robust_mean(rows, epsilon, options);
    return in_units<S>(model, rows.origin() + rows.unit() * model.mean, rows.unit());
  });
}
LATENT_INSTANTIATE(robust_mean);

template <Real S>
Vector<S> outlier_scores(const RobustMean<S>& model, const DenseSource& x, const Run& run) {
  return with_workers(x.team(), run, [&](const Workers& workers) -> Vector<S> {
    DenseReader rows(workers, x);
    check_columns("X", x.cols(), "the mean", model.mean.size());
    RobustMean<double> centred = in_units<double>(model, RowVector<double>::Zero(x.cols()), 1);
    for (Matrix<double>* vectors : {&centred.directions, &centred.axes}) {
      if (vectors->size() == 0) vectors->resize(0, x.cols());
    }
    if (centred.scales.size() == 0) centred.scales.setOnes(x.cols());
    check_columns("directions", centred.directions.cols(), "the mean", x.cols());
    check_columns("axes", centred.axes.cols(), "the mean", x.cols());
    check_columns("scales", centred.scales.size(), "the mean", x.cols());
    rows.check_finite();
    rows.set_origin(model.mean.template cast<double>());
    return scores_from(distances_of(rows, all_indices(x.rows()), centred), centred).template cast<S>();
  });
}
LATENT_INSTANTIATE_OVERLOAD(outlier_scores, Vector<S>(const RobustMean<S>&, const DenseSource&, const Run&));

}  // namespace latent::detail::erased
