#pragma once

#include <latent/robust/concentrate.hpp>
#include <latent/robust/fourth_moment.hpp>
#include <latent/robust/robust_mean.hpp>
#include <vector>

namespace latent {

struct RobustCovarianceOptions {
  Run run = {};
};

/// `residual` is the share of the rows that was dropped.
struct CovarianceReport : Report {
  /// The certificate: the largest variance of a quadratic form of the white kept rows. For Gaussian rows it tends to 2.
  double quadratic_variance = 0;
};

template <Real S>
struct RobustCovariance {
  /// Of the kept rows, divided by their number.
  RowVector<S> mean = {};
  Matrix<S> covariance = {};
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  /// Each row's Mahalanobis distance.
  Vector<S> scores = {};
  CovarianceReport report = {};
};

namespace detail {

inline void check_covariance_size(const RowPicker& x) {
  check_not_empty("X", x);
  check_between("X's number of columns", x.cols(), 1, 256, "the limit; robust_mean has none");
  require(x.rows() > x.cols(), "X is ", x.rows(), " x ", x.cols(), ", but must have more rows than columns");
}

/// The rows that the filter for the mean keeps. Its doubts are left to the stage after it.
inline std::vector<Index> without_groups(RowPicker& x, double epsilon, Report& report) {
  check_epsilon(epsilon);
  KeptRows kept(x, budget_of(epsilon, x.rows()));
  Report stage;
  peel_groups(kept, stage);
  if (stage.status == Status::cancelled) report.absorb(stage);
  return kept.rows();
}

inline RobustCovariance<double> robust_covariance(RowPicker picker, double epsilon) {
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
  return {picker.origin + picker.unit * fit.mean, picker.unit * picker.unit * fit.covariance, indicator(kept, n),
          fit.distances(workers, x), report};
}

}  // namespace detail

/// The mean and covariance of the clean rows of X (n x d), which are taken to be roughly Gaussian.
///
/// After `robust_mean`'s filter, rows are dropped while some quadratic form of the whitened rows varies more than a
/// Gaussian's would. That gives an error of O(epsilon log 1 / epsilon) in the whitened Frobenius norm, once n is well
/// over d^2 (Diakonikolas et al. 2017). Up to 2,000 rows of up to 10 columns first get the concentration steps of the
/// minimum covariance determinant, a heuristic. A round costs some 200 n d^2 operations, on a few copies of X; d is at
/// most 256.
template <LocalDenseData Data>
RobustCovariance<ScalarOf<Data>> robust_covariance(const Data& x, double epsilon,
                                                   const RobustCovarianceOptions& options = {}) {
  using S = ScalarOf<Data>;
  const Workers workers(options.run);
  const RobustCovariance<double> fit = detail::robust_covariance({workers, x}, epsilon);
  return {fit.mean.cast<S>(), fit.covariance.cast<S>(), fit.weights.cast<S>(), fit.scores.cast<S>(), fit.report};
}

}  // namespace latent
