#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>
#include <vector>

namespace latent {

struct MultiviewOptions {
  /// One for each row. If empty, all are 1.
  Vector<double> weights = {};
  Run run = {};
  LATENT_FIELDS(weights, run);
};

/// `report.residual` is the share of the whitened third moment that k components leave unexplained.
template <Real S>
struct MultiviewMixture {
  Vector<S> weights = {};
  /// k x d: each component's mean of every column, and its variance.
  Matrix<S> means = {};
  Matrix<S> variances = {};
  Report report = {};
  LATENT_MODEL(multiview_mixture, weights, means, variances, report);
};

namespace detail::erased {

template <Real S>
MultiviewMixture<S> fit_multiview_mixture(const DenseSource& x, const std::vector<Index>& view_sizes, Index k,
                                          const MultiviewOptions& options);

}  // namespace detail::erased

/// A mixture of k components whose rows are three or more views, independent given the component, of any distribution.
///
/// X is n x d, with the views side by side; `view_sizes` sums to d. The estimate converges as 1 / sqrt(n) if, in two of
/// three groups of views, the components' means are affinely independent, and in the third distinct (Anandkumar, Hsu,
/// Kakade 2012). A group's views are multiplied out when needed, so k may exceed every view's size. It takes five
/// passes, of O(features^2 + k^3) a row. There is no polish, since no likelihood is assumed.
template <DenseData Data>
MultiviewMixture<ScalarOf<Data>> fit_multiview_mixture(const Data& x, const std::vector<Index>& view_sizes, Index k,
                                                       const MultiviewOptions& options = {}) {
  return detail::erased::fit_multiview_mixture<ScalarOf<Data>>(detail::DenseSource(x), view_sizes, k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/fit_multiview_mixture-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
