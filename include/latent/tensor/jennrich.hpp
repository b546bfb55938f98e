#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/fit_cp.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

struct JennrichOptions {
  /// How many pairs of slice mixtures are tried. The one whose model fits best is kept.
  Index pencils = 10;
  Run run = {};
  LATENT_FIELDS(pencils, run);
};

namespace detail::erased {

template <Real S>
CpModel<S> jennrich(const TensorSource& tensor, Index k, const JennrichOptions& options);

}  // namespace detail::erased

/// Jennrich's algorithm (Harshman 1970; Leurgans, Ross, Abel 1993) alone: a CP model with no iteration.
///
/// It is exact if two factors have independent columns and no two columns of the third are parallel. Higher orders are
/// first flattened to order 3. Noise hurts it far more than it does `fit_cp`. The cost is the compression to about k^3
/// entries, and O(k^4) for each pencil.
template <TensorInput T>
CpModel<ScalarOf<T>> jennrich(const T& tensor, Index k, const JennrichOptions& options = {}) {
  return detail::erased::jennrich<ScalarOf<T>>(detail::tensor_source(tensor), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/jennrich-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
