#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/moments/gaussian_mixture.hpp>

namespace latent {

/// Component j's covariance as a d x d matrix, whatever its type.
template <Real S>
Matrix<S> covariance_matrix(const GaussianMixture<S>& model, Index j);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/covariance_matrix-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
