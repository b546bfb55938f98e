#pragma once

#include <latent/core/checks.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/mode_product.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

/// T(W, ..., W): a moment of any order, with every mode whitened. It costs about 2 k size(T) operations.
template <DenseTensorInput T, Real S>
Tensor<ScalarOf<T>> whiten(const T& moment, const Whitening<S>& whitening, const Run& run = {}) {
  auto whitened = mode_product(moment, whitening.map.transpose(), 0, run);
  for (Index mode = 1; mode < whitened.order(); ++mode)
    whitened = mode_product(whitened, whitening.map.transpose(), mode, run);
  return whitened;
}

/// The w_j and a_j of moments M_p = sum_j w_j a_j^p, as for a mixture's shares and means.
template <Real S>
struct MomentComponents {
  Vector<S> weights = {};
  /// k x d.
  Matrix<S> components = {};
};

/// Reads the components off a model of the whitened moment of this order, whose weights are w_j^(1 - order / 2) and
/// whose columns are sqrt(w_j) W' a_j. At an even order the a_j's signs are open. A component of weight zero there
/// stays zero.
template <Real S>
MomentComponents<S> unwhiten(const SymmetricCpModel<S>& model, const Whitening<S>& whitening, Index order = 3) {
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

}  // namespace latent
