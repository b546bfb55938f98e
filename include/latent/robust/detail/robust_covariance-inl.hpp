#pragma once

#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/robust/detail/concentrate.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/fourth_moment.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/peel_groups.hpp>
#include <latent/robust/detail/robust_mean-inl.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <vector>

namespace latent::detail {

inline void check_covariance_size(const DenseReader& x) {
  check_not_empty("X", x);
  check_between("X's number of columns", x.cols(), 1, 256, "the limit; robust_mean has none");
  require(x.rows() > x.cols(), "X is ", x.rows(), " x ", x.cols(), ", but must have more rows than columns");
}

/// The rows that the filter for the mean keeps. Its doubts are left to the stage after it.
inline std::vector<Index> without_groups(DenseReader& x, double epsilon, Report& report) {
  check_epsilon(epsilon);
  KeptRows kept(x, epsilon);
  Report stage;
  peel_groups(kept, stage);
  x.workers().record_cancel(report);
  return kept.rows();
}

inline RobustCovariance<double> robust_covariance(DenseReader picker, double epsilon) {
  check_covariance_size(picker);
  const Workers& workers = picker.workers();
  CovarianceReport report;
  std::vector<Index> kept = without_groups(picker, epsilon, report);
  const Matrix<double> x = all_rows(picker);
  const Index n = x.rows();
  const Index size = n - budget_of(epsilon, n, 1);
  // On so few rows the filters' tests have little power, and concentration is cheap.
  if (x.cols() <= 10 && n <= 2000 && size >= 3 * x.cols() && size < std::ssize(kept)) {
    std::vector<Index> near = near_tightest_ellipsoid(workers, pick_rows(x, kept), size);
    for (Index& place : near) place = kept[place];
    kept = near;
  }
  if (report.status != Status::cancelled)
    report.quadratic_variance = fourth_moment_filter(workers, x, 1.05, budget_of(epsilon, n, 1.5), kept, report);
  const Ellipsoid fit = Ellipsoid::of(workers, pick_rows(x, kept));
  check_no_column_is_lost(picker, kept, fit.covariance.diagonal(), report);
  report.passes = picker.passes();
  report.residual = 1 - static_cast<double>(kept.size()) / static_cast<double>(n);
  const Vector<double> distances = fit.distances(workers, x);
  const RobustScale usual({distances.begin(), distances.end()});
  constexpr double gaussian_edge_deviations = 2.5;  // 1 row in 160; it matters where distances tie
  report.cutoff = std::max(usual.centre + outlying_score * usual.deviation,
                           std::sqrt(chi_squared_at(gaussian_edge_deviations, x.cols())));
  return {picker.origin() + picker.unit() * fit.mean, picker.unit() * picker.unit() * fit.covariance,
          indicator(kept, n), distances, report};
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
RobustCovariance<S> robust_covariance(const DenseSource& x, double epsilon, const RobustCovarianceOptions& options) {
  const Workers workers(options.run);
  const RobustCovariance<double> fit = detail::robust_covariance({workers, x}, epsilon);
  return {fit.mean.cast<S>(), fit.covariance.cast<S>(), fit.weights.cast<S>(), fit.scores.cast<S>(), fit.report};
}
LATENT_INSTANTIATE(robust_covariance);

template <Real S>
Vector<S> outlier_scores(const RobustCovariance<S>& model, const DenseSource& x, const Run& run) {
  const Workers workers(run);
  DenseReader rows(workers, x);
  const Index d = model.mean.size();
  check_columns("X", x.cols(), "the mean", d);
  require(model.covariance.rows() == d && model.covariance.cols() == d, "the covariance must be ", d, " x ", d);
  rows.check_finite();
  // In the model's own units, where no variance overflows or vanishes.
  const double unit = std::sqrt(static_cast<double>(model.covariance.diagonal().sum()));
  rows.set_origin(model.mean.template cast<double>());
  rows.set_unit(unit > 0 ? unit : 1);
  const Ellipsoid ellipsoid(RowVector<double>::Zero(d),
                            model.covariance.template cast<double>() / rows.unit() / rows.unit());
  return ellipsoid.distances(workers, all_rows(rows)).template cast<S>();
}
LATENT_INSTANTIATE_OVERLOAD(outlier_scores, Vector<S>(const RobustCovariance<S>&, const DenseSource&, const Run&));

}  // namespace latent::detail::erased
