#pragma once

#include <latent/moments/covariance_matrix.hpp>
#include <latent/moments/detail/gaussian_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>

namespace latent {

template <Real S>
Matrix<S> covariance_matrix(const GaussianMixture<S>& model, Index j) {
  const detail::Mixture mixture = detail::checked_mixture(model);
  detail::check_between("j", j, 0, mixture.means.rows() - 1, "the last component");
  return detail::as_type(Covariance::full, mixture.covariances[j], mixture.means.cols()).template cast<S>();
}
LATENT_INSTANTIATE(covariance_matrix);

}  // namespace latent
