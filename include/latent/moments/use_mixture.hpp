#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <vector>

namespace latent {

namespace detail::erased {

template <Real S>
Matrix<S> responsibilities(const GaussianMixture<S>& model, const DenseSource& x, const Run& run);

template <Real S>
Vector<double> row_log_likelihoods(const GaussianMixture<S>& model, const DenseSource& x, const Run& run);

template <Real S>
double log_likelihood(const GaussianMixture<S>& model, const DenseSource& x, const Vector<double>& weights,
                      const Run& run);

template <Real S>
double bic(const GaussianMixture<S>& model, const DenseSource& x, const Vector<double>& weights, const Run& run);

}  // namespace detail::erased

/// P(component | row), n x k.
template <Real S, DenseData Data>
Matrix<S> responsibilities(const GaussianMixture<S>& model, const Data& x, const Run& run = {}) {
  return detail::erased::responsibilities(model, detail::DenseSource(x), run);
}

/// The logarithm of the mixture's density at each row.
template <Real S, DenseData Data>
Vector<double> row_log_likelihoods(const GaussianMixture<S>& model, const Data& x, const Run& run = {}) {
  return detail::erased::row_log_likelihoods(model, detail::DenseSource(x), run);
}

/// Their sum. A row's weight is the number of times that it counts; if `weights` is empty, once.
template <Real S, DenseData Data>
double log_likelihood(const GaussianMixture<S>& model, const Data& x, const Vector<double>& weights = {},
                      const Run& run = {}) {
  return detail::erased::log_likelihood(model, detail::DenseSource(x), weights, run);
}

/// Schwarz's criterion, parameters x log(rows) - 2 log-likelihood. Lower is better.
template <Real S, DenseData Data>
double bic(const GaussianMixture<S>& model, const Data& x, const Vector<double>& weights = {}, const Run& run = {}) {
  return detail::erased::bic(model, detail::DenseSource(x), weights, run);
}

template <Real S>
struct MixtureSample {
  Matrix<S> rows = {};
  /// The component that each row came from.
  std::vector<Index> labels = {};
  LATENT_FIELDS(rows, labels);
};

/// Draws n rows. A longer sample with the same seed begins with the same rows.
template <Real S>
MixtureSample<S> sample(const GaussianMixture<S>& model, Index n, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/use_mixture-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
