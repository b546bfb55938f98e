#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/robust/robust_mean.hpp>

namespace latent {

struct SosMeanOptions {
  /// What sums of squares can prove of the clean rows' kurtosis in any direction. With 0 it is what Gaussian rows
  /// allow.
  double max_kurtosis = 0;
  Run run = {};
  LATENT_FIELDS(max_kurtosis, run);
};

struct SosMeanReport : RobustReport {
  /// Proven for the kept rows, in every direction.
  double kurtosis = 0;
  LATENT_FIELDS_AFTER(RobustReport, kurtosis);
};

template <Real S>
struct SosMean {
  RowVector<S> mean = {};
  /// 1 for each row that was kept, and 0 for the others.
  Vector<S> weights = {};
  SosMeanReport report = {};
  LATENT_FIELDS(mean, weights, report);
};

namespace detail::erased {

template <Real S>
SosMean<S> sos_mean(const DenseSource& x, double epsilon, const SosMeanOptions& options);

}  // namespace detail::erased

/// The mean of the clean rows of X (n x d), whose covariance is unknown but whose kurtosis can be proven small by sums
/// of squares, as that of Gaussians, product distributions and their affine images can (Kothari, Steurer 2017).
///
/// In place of the paper's one large program, it filters: while no proof is found, the pseudo-expectation that stands
/// in the way names the rows to drop. The error is then O(kurtosis^(1/4) epsilon^(3/4)) deviations. Outliers that leave
/// the kurtosis small are kept, as a fifth of the rows in one cluster would. d is at most 24.
template <LocalDenseData Data>
SosMean<ScalarOf<Data>> sos_mean(const Data& x, double epsilon, const SosMeanOptions& options = {}) {
  return detail::erased::sos_mean<ScalarOf<Data>>(detail::DenseSource(x), epsilon, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/sos_mean-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
