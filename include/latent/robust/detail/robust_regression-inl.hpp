#pragma once

#include <algorithm>
#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/robust/detail/ellipsoid.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <latent/robust/detail/robust_covariance-inl.hpp>
#include <latent/robust/detail/robust_mean-inl.hpp>
#include <latent/robust/detail/spectral_filter.hpp>
#include <latent/robust/robust_regression.hpp>
#include <utility>
#include <vector>

namespace latent::detail {

/// Least squares of the last column on the others.
struct LinearFit {
  LinearFit(const Workers& workers, const Matrix<double>& rows) {
    const Index d = rows.cols() - 1;
    const Ellipsoid joint = Ellipsoid::of(workers, rows);
    const Ellipsoid inputs(joint.mean.head(d), joint.covariance.topLeftCorner(d, d));
    slopes = divide_by_gram(joint.covariance.bottomLeftCorner(1, d), inputs.covariance).transpose();
    intercept = joint.mean[d] - inputs.mean.dot(slopes.col(0));
    residuals = rows.col(d) - multiply(rows.leftCols(d), slopes);
    residuals.array() -= intercept;
    rounding = 1e-9 * std::sqrt(joint.covariance(d, d)) + 1e-150;
    noise = std::max(RobustScale({residuals.begin(), residuals.end()}).deviation, rounding);
    gradients.setOnes(rows.rows(), d + 1);
    gradients.leftCols(d) = inputs.whiten(workers, rows.leftCols(d));
    const auto m = static_cast<double>(rows.rows());
    savings = residuals.array().square() / (1 - gradients.rowwise().squaredNorm().array() / m).max(1e-6);
    gradients = (residuals / noise).asDiagonal() * gradients;
  }

  Matrix<double> slopes;
  double intercept;
  Vector<double> residuals;
  double rounding;
  double noise;
  /// What the sum of squares would lose with each row.
  Vector<double> savings;
  /// Of each row's loss, scaled so that clean rows' are white.
  Matrix<double> gradients;
};

inline RobustRegression<double> robust_regression(const Workers& workers, Matrix<double> both, double epsilon) {
  const Index n = both.rows();
  const Index d = both.cols() - 1;
  // Each column gets its own units, since y's have nothing to do with X's.
  RowVector<double> centres(d + 1);
  RowVector<double> units(d + 1);
  Vector<double> has_scale(d + 1);
  for (Index j = 0; j <= d; ++j) {
    const RobustScale scale(column_of(both, j));
    centres[j] = scale.centre;
    has_scale[j] = scale.deviation > 0 ? 1 : 0;
    units[j] =
        scale.deviation > 0 ? scale.deviation : std::max((both.col(j).array() - scale.centre).abs().maxCoeff(), 1e-300);
    both.col(j) = ((both.col(j).array() - centres[j]) / units[j]).max(-1e50).min(1e50);
  }
  // Rows that are far out in X could hide by pulling the fit to themselves. Dropping by X alone causes no bias, but
  // must spare the rare values of a column of mostly ties.
  const Matrix<double> inputs = both.leftCols(d) * has_scale.head(d).asDiagonal();
  DenseReader picker(workers, inputs);
  check_covariance_size(picker);
  Report report;
  std::vector<Index> kept = without_groups(picker, epsilon, report);
  const Index fewest = std::max<Index>(d + 2, std::ssize(kept) - budget_of(epsilon, n, 1.5));
  for (;; ++report.iterations) {
    const LinearFit fit(workers, pick_rows(both, kept));
    const Index m = std::ssize(kept);
    // On few rows one typo bends the fit so far that its gradient does not stand out.
    const Index worst = arg_max(fit.savings);
    const double rest = std::max(0.0, fit.residuals.squaredNorm() - fit.savings[worst]) /
                        static_cast<double>(std::max<Index>(1, m - d - 2));
    if (m > std::max(fewest, d + 5) && fit.savings[worst] > 400 * std::max(rest, std::pow(fit.rounding, 2))) {
      kept.erase(kept.begin() + worst);
      continue;
    }
    const Eigenpairs<double> top = eigenpairs(gram(workers, fit.gradients) / static_cast<double>(m));
    const bool is_done = top.values[0] <= 1.25 * gaussian_edge(3 * (d + 1), m) || epsilon == 0;
    if (!is_done && m <= fewest) {
      report.flag(FindingCode::outliers,
                  "the gradients still vary too much: the noise is heavy-tailed or uneven, y is not linear in X, or "
                  "epsilon is too small");
    } else if (!is_done) {
      workers.proceed({"gradients", n - m, n - fewest}, report);
    }
    if (is_done || report.status != Status::converged) {
      const Vector<double> coefficients = units[d] * fit.slopes.col(0).cwiseQuotient(units.head(d).transpose());
      report.residual = 1 - static_cast<double>(m) / static_cast<double>(n);
      return {coefficients, centres[d] + units[d] * fit.intercept - centres.head(d).dot(coefficients),
              units[d] * fit.noise, indicator(kept, n), report};
    }
    // The fit is still wrong, and so are the scores, so only the worst go before it is made again.
    const Vector<double> scores = multiply(fit.gradients, top.vectors.leftCols(1)).cwiseAbs2();
    for (const Index place : worst_scores(scores, 1, std::min(m - fewest, budget_of(epsilon, n, 0.125) + 1)))
      kept[place] = -1;
    std::erase(kept, -1);
  }
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
RobustRegression<S> robust_regression(Matrix<double> both, double epsilon, const RegressionOptions& options) {
  const Workers workers(options.run);
  check_block("X", both.leftCols(both.cols() - 1), Sign::any, 0);
  check_block("y", both.rightCols(1), Sign::any, 0);
  const RobustRegression<double> fit = detail::robust_regression(workers, std::move(both), epsilon);
  return {fit.coefficients.cast<S>(), static_cast<S>(fit.intercept), static_cast<S>(fit.noise), fit.weights.cast<S>(),
          fit.report};
}
LATENT_INSTANTIATE(robust_regression);

}  // namespace latent::detail::erased
