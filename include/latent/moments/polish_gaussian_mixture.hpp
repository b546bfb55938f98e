#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <utility>

namespace latent {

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
