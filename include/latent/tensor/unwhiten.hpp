#pragma once
#include <latent/core/detail/hide_macros.hpp>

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
MomentComponents<S> unwhiten(const SymmetricCpModel<S>& model, const Whitening<S>& whitening, Index order = 3);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/unwhiten-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
