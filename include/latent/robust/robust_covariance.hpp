#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/robust/robust_mean.hpp>

namespace latent {

struct RobustCovarianceOptions {
  Run run = {};
  LATENT_FIELDS(run);
};

/// `residual` is the share of the rows that was dropped.
struct CovarianceReport : Report {
  /// The certificate: the largest variance of a quadratic form of the white kept rows. For Gaussian rows it tends to 2.
  double quadratic_variance = 0;
  /// A higher score marks an outlier, whatever epsilon is.
  double cutoff = 0;
  LATENT_FIELDS_AFTER(Report, quadratic_variance, cutoff);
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
  LATENT_MODEL(robust_covariance, mean, covariance, weights, scores, report);
};

namespace detail::erased {

template <Real S>
RobustCovariance<S> robust_covariance(const DenseSource& x, double epsilon, const RobustCovarianceOptions& options);

template <Real S>
Vector<S> outlier_scores(const RobustCovariance<S>& model, const DenseSource& x, const Run& run);

}  // namespace detail::erased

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
  return detail::erased::robust_covariance<ScalarOf<Data>>(detail::DenseSource(x), epsilon, options);
}

/// Each row's Mahalanobis distance.
template <Real S, LocalDenseData Data>
Vector<S> outlier_scores(const RobustCovariance<S>& model, const Data& x, const Run& run = {}) {
  return detail::erased::outlier_scores(model, detail::DenseSource(x), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/robust_covariance-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
