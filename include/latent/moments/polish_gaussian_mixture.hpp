#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <optional>
#include <utility>

namespace latent {

struct MixtureOptions {
  Covariance covariance = Covariance::full;
  /// How many times each row counts. If empty, once.
  Vector<double> weights = {};
  /// Added to every variance. By default 1e-12 of the column's, and for full covariances 1e-6 of the component's own.
  std::optional<double> variance_floor = {};
  /// Without it the result is the likeliest estimate from moments, or, where there is none, the search's.
  bool polish = true;
  Index max_iterations = 500;
  /// Stop when a step promises less log-likelihood than this, in nats over all rows.
  double tolerance = 1e-3;
  Run run = {};
  LATENT_FIELDS(covariance, weights, variance_floor, polish, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
GaussianMixture<S> polish_gaussian_mixture(const DenseSource& x, const GaussianMixture<S>& start,
                                           MixtureOptions options);

}  // namespace detail::erased

/// EM from `start`, which may have been fitted to other rows, keeping its type of covariance. It finds a local maximum.
template <DenseData Data, Real S>
GaussianMixture<S> polish_gaussian_mixture(const Data& x, const GaussianMixture<S>& start,
                                           MixtureOptions options = {}) {
  return detail::erased::polish_gaussian_mixture(detail::DenseSource(x), start, std::move(options));
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/polish_gaussian_mixture-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
