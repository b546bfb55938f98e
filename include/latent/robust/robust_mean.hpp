#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

namespace latent {

struct RobustMeanOptions {
  /// The clean rows' covariance, if it is known: one variance (1 x 1), one for each column (1 x d), or d x d.
  Matrix<double> covariance = {};
  /// Whether it is only an upper bound, or the clean rows have heavy tails.
  bool bounded = false;
  Run run = {};
  LATENT_FIELDS(covariance, bounded, run);
};

/// `residual` is the share of the rows that was dropped.
struct RobustReport : Report {
  /// The certificate: the kept rows' largest deviation in any direction.
  double top_deviation = 0;
  /// On the distance from `mean` to the mean of the clean rows, whatever the others are.
  double error_bound = 0;
  /// A higher score marks an outlier, whatever epsilon is.
  double cutoff = 0;
  LATENT_FIELDS_AFTER(Report, top_deviation, error_bound, cutoff);
};

template <Real S>
struct RobustMean {
  RowVector<S> mean = {};
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  /// `outlier_scores` of the rows.
  Vector<S> scores = {};
  /// The directions that gave dropped rows away, as rows, each divided by the kept rows' deviation along it.
  Matrix<double> directions = {};
  /// The median and the deviation of the kept rows' Mahalanobis distances from the mean.
  double radius = 0;
  double radius_deviation = 0;
  RobustReport report = {};
  /// The squared distance of an offset v from the mean is |v * scales|^2 - |axes v|^2; without them, |v|^2.
  RowVector<double> scales = {};
  Matrix<double> axes = {};
  LATENT_MODEL(robust_mean, mean, weights, scores, directions, radius, radius_deviation, report, scales, axes);
};

namespace detail::erased {

template <Real S>
RobustMean<S> robust_mean(const DenseSource& x, double epsilon, const RobustMeanOptions& options);

template <Real S>
Vector<S> outlier_scores(const RobustMean<S>& model, const DenseSource& x, const Run& run);

}  // namespace detail::erased

/// The mean of the clean rows of X (n x d), when a share `epsilon` of them may be anything at all.
///
/// Outliers can move the mean far only by making some variance large, so rows are dropped along the top principal
/// components. With the covariance known, that is the spectral filter, whose error is O(epsilon sqrt(log 1 / epsilon))
/// deviations on Gaussian rows, and O(sqrt(epsilon)) under a bound, in any dimension (Diakonikolas et al. 2017).
/// Without it, rows are dropped until the rest vary little more than their tightest core, which bounds the error by
/// O(sqrt(epsilon)) deviations and leaves skewed or heavy-tailed data alone; a heuristic also drops groups that stand
/// apart. The report's bound holds if the clean rows vary no more than the kept ones. It costs a Gram product and O(n
/// d) a round, in O(n + d^2) memory; past d = 2,048 or n, the covariance is not formed.
template <DenseData Data>
RobustMean<ScalarOf<Data>> robust_mean(const Data& x, double epsilon, const RobustMeanOptions& options = {}) {
  return detail::erased::robust_mean<ScalarOf<Data>>(detail::DenseSource(x), epsilon, options);
}

/// For each row, the most deviations that it lies out: along one of the model's directions, or in its Mahalanobis
/// distance.
template <Real S, DenseData Data>
Vector<S> outlier_scores(const RobustMean<S>& model, const Data& x, const Run& run = {}) {
  return detail::erased::outlier_scores(model, detail::DenseSource(x), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/robust_mean-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
