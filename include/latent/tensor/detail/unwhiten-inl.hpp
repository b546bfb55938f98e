#pragma once

#include <cmath>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/rows_and_columns.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/unwhiten.hpp>

namespace latent {

template <Real S>
MomentComponents<S> unwhiten(const SymmetricCpModel<S>& model, const Whitening<S>& whitening, Index order) {
  detail::check_at_least("order", order, Index{3});
  detail::check_columns("the whitening", whitening.inverse.cols(), "the model's dimension", model.factor.rows());
  detail::check_columns("the factor", model.factor.cols(), "the number of weights", model.weights.size());
  const Vector<double> scales = detail::tabulate(model.weights.size(), [&](Index r) {
    return std::pow(std::abs(model.weights[r]), 1 / static_cast<double>(order - 2));
  });
  return {
      detail::tabulate(scales.size(),
                       [&](Index r) { return static_cast<S>(detail::squared(detail::inverse_or_zero(scales[r]))); }),
      detail::scaled_rows(detail::multiply(model.factor.transpose(), whitening.inverse.transpose()), scales)};
}
LATENT_INSTANTIATE(unwhiten);

}  // namespace latent
