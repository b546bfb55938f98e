#pragma once

#include <latent/core/detail/linkage.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/mode_product.hpp>
#include <latent/tensor/mode_product.hpp>

namespace latent::detail::erased {

template <Real S>
Tensor<S> mode_product(const TensorView<S>& t, const Matrix<double>& matrix, Index mode, const Run& run) {
  const Workers workers(run);
  const Matrix<S>& m = matrix.cast<S>();
  check_shape(t.shape(), 1);
  check_mode(mode, t.shape());
  check_not_empty("M", m);
  check_columns("M", m.cols(), "the mode's size", t.shape()[mode]);
  if (t.layout() == Layout::last_fastest) return detail::mode_product(workers, t, m, mode);
  return Tensor<S>::copy_of(detail::mode_product(workers, t.reversed(), m, t.order() - 1 - mode).view().reversed());
}
LATENT_INSTANTIATE(mode_product);

}  // namespace latent::detail::erased
