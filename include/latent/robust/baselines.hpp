#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>
#include <latent/core/run.hpp>

namespace latent {

struct BaselineOptions {
  Run run = {};
  LATENT_FIELDS(run);
};

template <Real S>
struct Centre {
  RowVector<S> mean = {};
  Report report = {};
  LATENT_FIELDS(mean, report);
};

namespace detail::erased {

template <Real S>
Centre<S> geometric_median(const DenseSource& x, const BaselineOptions& options);

template <Real S>
Centre<S> lai_rao_vempala_mean(const DenseSource& x, double epsilon, const BaselineOptions& options);

}  // namespace detail::erased

/// The point of least total distance to the rows, by Weiszfeld's iteration as Vardi and Zhang (2000) mended it. No
/// minority can take it far, but a share epsilon can move it by epsilon sqrt(d) deviations. O(n d) a step.
template <DenseData Data>
Centre<ScalarOf<Data>> geometric_median(const Data& x, const BaselineOptions& options = {}) {
  return detail::erased::geometric_median<ScalarOf<Data>>(detail::DenseSource(x), options);
}

/// Lai, Rao and Vempala's (2016) mean. It drops the farthest rows, trusts the mean of the rest in their lesser half of
/// components, and recurses on the other half. For spherical Gaussians the error is O(epsilon sqrt(log d)) deviations.
/// O(n d^2 + d^3), on a copy of X; d is at most 2,048.
template <LocalDenseData Data>
Centre<ScalarOf<Data>> lai_rao_vempala_mean(const Data& x, double epsilon, const BaselineOptions& options = {}) {
  return detail::erased::lai_rao_vempala_mean<ScalarOf<Data>>(detail::DenseSource(x), epsilon, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/robust/detail/baselines-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
