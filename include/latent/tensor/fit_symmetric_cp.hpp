#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/core/fields.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

struct SymmetricCpOptions {
  /// Without it the start is returned, with its best weights.
  bool polish = true;
  Index max_iterations = 1000;
  /// Stop when a step promises to lower |T - model|^2 by less than this share of it.
  double tolerance = 1e-8;
  Run run = {};
  LATENT_FIELDS(polish, max_iterations, tolerance, run);
};

namespace detail {

LATENT_LINKED CpModel<double> fit_symmetric_cp(const CpTarget& target, Index k, const SymmetricCpOptions& options);

}  // namespace detail

namespace detail::erased {

template <Real S>
SymmetricCpModel<S> fit_symmetric_cp(const TensorView<S>& tensor, Index k, const SymmetricCpOptions& options);

}  // namespace detail::erased

/// The symmetric CP model of rank k for a dense symmetric tensor of any order from 3. Components need not be
/// orthogonal.
///
/// It starts as `fit_cp` does: by Jennrich's algorithm up to rank d, and at order 4 by the subspace power method on the
/// d^2 x d^2 flattening up to rank d (d - 1) / 2. Both are exact for a generic tensor without noise. The polish is a
/// damped symmetric ALS, at 2 k size(T) operations a step.
template <DenseTensorInput T>
SymmetricCpModel<ScalarOf<T>> fit_symmetric_cp(const T& tensor, Index k, const SymmetricCpOptions& options = {}) {
  return detail::erased::fit_symmetric_cp(tensor_view(detail::real_tensor(tensor)), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/fit_symmetric_cp-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
