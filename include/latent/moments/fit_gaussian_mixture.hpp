#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/moments/covariance_matrix.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/pearson.hpp>
#include <latent/moments/polish_gaussian_mixture.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
GaussianMixture<S> fit_gaussian_mixture(const DenseSource& x, Index k, const MixtureOptions& options);

template <Real S>
GaussianMixture<S> fit_two_gaussians(const DenseSource& x, const MixtureOptions& options);

}  // namespace detail::erased

/// A mixture of k Gaussians for the rows of X (n x d), a matrix or a dense row source.
///
/// It starts from moments: Hsu and Kakade's estimate, or three views of the coordinates. These converge as 1 / sqrt(n)
/// for spherical or axis-aligned components with affinely independent means. If EM then agrees with the start and
/// nothing is found against it, the fit ends. Otherwise a heuristic search on a subsample compares them with estimates
/// for equal means and with k-means, and splits and merges components. An EM step costs O(k d) a row, or O(k d^2) with
/// full covariances.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_gaussian_mixture(const Data& x, Index k, const MixtureOptions& options = {}) {
  return detail::erased::fit_gaussian_mixture<ScalarOf<Data>>(detail::DenseSource(x), k, options);
}

/// Two Gaussians of any means and covariances, from Pearson's problem along d^2 / 2 directions (Kalai, Moitra, Valiant
/// 2010), and then EM. It converges as 1 / sqrt(n) if they differ at all. d is at most 60.
///
/// If that gives no sound mixture, it is `fit_gaussian_mixture`'s result, and the report names its start.
template <DenseData Data>
GaussianMixture<ScalarOf<Data>> fit_two_gaussians(const Data& x, const MixtureOptions& options = {}) {
  return detail::erased::fit_two_gaussians<ScalarOf<Data>>(detail::DenseSource(x), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/fit_gaussian_mixture-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
