#pragma once

#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/khatri_rao.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/mttkrp.hpp>
#include <vector>

namespace latent::detail {

template <Real S>
Factors checked_factors(const std::vector<Matrix<S>>& factors, const Shape& shape, Index mode) {
  check_shape(shape, 2);
  check_mode(mode, shape);
  check_factors(factors, shape);
  check_not_empty("factors[0]", factors[0]);
  return cast_factors<double>(factors);
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Matrix<S> dense_mttkrp(const TensorView<S>& t, const std::vector<Matrix<S>>& factors, Index mode, const Run& run) {
  const Factors checked = checked_factors(factors, t.shape(), mode);
  return Halves(t).mttkrp(Workers(run), checked, mode).template cast<S>();
}
LATENT_INSTANTIATE(dense_mttkrp);

template <Real S>
Matrix<S> sparse_mttkrp(const SparseTensor<S>& t, const std::vector<Matrix<S>>& factors, Index mode, const Run& run) {
  const Factors checked = checked_factors(factors, t.shape(), mode);
  return Slices(t, mode).mttkrp(Workers(run), checked).template cast<S>();
}
LATENT_INSTANTIATE(sparse_mttkrp);

}  // namespace latent::detail::erased
