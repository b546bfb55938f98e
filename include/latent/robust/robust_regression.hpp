#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/checks.hpp>
#include <latent/core/fields.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <utility>

namespace latent {

struct RegressionOptions {
  Run run = {};
  LATENT_FIELDS(run);
};

/// y is about X coefficients + intercept. `report.residual` is the share of the rows that was dropped.
template <Real S>
struct RobustRegression {
  Vector<S> coefficients = {};
  S intercept = 0;
  /// A robust deviation of the kept rows' residuals.
  S noise = 0;
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  Report report = {};
  LATENT_MODEL(robust_regression, coefficients, intercept, noise, weights, report);
};

namespace detail::erased {

/// `both` holds X, and y as its last column.
template <Real S>
RobustRegression<S> robust_regression(Matrix<double> both, double epsilon, const RegressionOptions& options);

}  // namespace detail::erased

/// Least squares of y on X (n x d) and a constant, when a share `epsilon` of the pairs may be anything at all.
///
/// Outliers that move the fit must have gradients that are large in one direction. So it fits, drops the rows that
/// stand out along the gradients' top component, and fits again (Sever: Diakonikolas et al. 2019). For noise of one
/// variance and inputs of bounded kurtosis, the error is O(sqrt(epsilon)) times the noise. O(n d^2) a round; d is at
/// most 256.
template <DenseInput Inputs, DenseInput Targets>
RobustRegression<ScalarOf<Inputs>> robust_regression(const Inputs& x, const Targets& y, double epsilon,
                                                     const RegressionOptions& options = {}) {
  detail::check_not_empty("X", x);
  require(y.size() == x.rows() && (y.rows() == 1 || y.cols() == 1), "y is ", y.rows(), " x ", y.cols(),
          ", but must be a vector of ", x.rows());
  const Matrix<double> targets = y.matrix().template cast<double>();
  Matrix<double> both(x.rows(), x.cols() + 1);
  both.leftCols(x.cols()) = x.matrix().template cast<double>();
  for (Index i = 0; i < x.rows(); ++i) both(i, x.cols()) = targets.data()[i];
  return detail::erased::robust_regression<ScalarOf<Inputs>>(std::move(both), epsilon, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/robust_regression-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
