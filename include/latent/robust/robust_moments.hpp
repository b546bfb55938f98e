#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <latent/core/tensor.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <vector>

namespace latent {

struct RobustMomentsOptions {
  /// A bound on the clean rows' kurtosis in any direction, which lets rows that are less than gross be dropped. 0 is
  /// none.
  double max_kurtosis = 0;
  Run run = {};
  LATENT_FIELDS(max_kurtosis, run);
};

/// `report.residual` is the share of the rows that was dropped.
struct RobustMoments {
  /// Ascending.
  std::vector<Index> kept = {};
  /// 1 for those, and 0 for the others.
  Vector<double> weights = {};
  RowVector<double> mean = {};
  /// Central moments. Past 48 columns the last two are empty.
  Matrix<double> covariance = {};
  Tensor<double> third = {};
  Tensor<double> fourth = {};
  Report report = {};
  LATENT_FIELDS(kept, weights, mean, covariance, third, fourth, report);
};

namespace detail::erased {

LATENT_LINKED RobustMoments robust_moments(const DenseSource& x, double epsilon, const RobustMomentsOptions& options);

}  // namespace detail::erased

/// Moments up to the fourth of rows that need not be Gaussian, without the gross outliers. Give its `weights` or `kept`
/// rows to a mixture or to ICA.
///
/// A small cluster may be a part of the truth here, so the rule is lenient, and a heuristic. A row is gross if its
/// Mahalanobis distance is over 8 times what all but 1.25 epsilon of the rows stay within; or over 3 times, while its
/// plain distance is over twice theirs. What is kept is thus bounded, and so is its effect on any moment. O(n d^2), and
/// O(n d^4) for the tensors; d is at most 256.
template <LocalDenseData Data>
RobustMoments robust_moments(const Data& x, double epsilon, const RobustMomentsOptions& options = {}) {
  return detail::erased::robust_moments(detail::DenseSource(x), epsilon, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/robust_moments-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
