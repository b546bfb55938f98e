#pragma once

#include <algorithm>
#include <latent/core/detail/linkage.hpp>
#include <latent/tensor/detail/checks.hpp>
#include <latent/tensor/detail/model.hpp>
#include <latent/tensor/detail/mttkrp.hpp>
#include <latent/tensor/model.hpp>
#include <latent/tensor/reconstruct.hpp>

namespace latent {

template <Real S>
Tensor<S> reconstruct(const CpModel<S>& model, const Run& run) {
  Shape shape;
  for (const Matrix<S>& factor : model.factors) shape.push_back(factor.rows());
  detail::check_shape(shape, 2);
  const detail::Cp checked = detail::checked_model(model, shape);
  Tensor<S> t(shape);
  detail::sum_over_entries(Workers(run), checked, detail::Halves(t.view()),
                           [&](Index first, const Matrix<double>& entries) {
                             std::copy_n(entries.data(), entries.size(), t.data() + first);
                             return 0.0;
                           });
  return t;
}
LATENT_INSTANTIATE(reconstruct);

}  // namespace latent
