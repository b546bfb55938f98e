#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/tensor/detail/tensor_source.hpp>
#include <latent/tensor/missing.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

struct ScoreOptions {
  /// The mode that runs over the samples.
  Index mode = 0;
  bool nonnegative = false;
  Missing missing = {};
  Run run = {};
  LATENT_FIELDS(mode, nonnegative, missing, run);
};

namespace detail::erased {

template <Real S>
Matrix<S> infer_scores(const CpModel<S>& model, const TensorSource& tensor, const ScoreOptions& options);

}  // namespace detail::erased

/// The rows that new samples would have in factors[mode], by least squares against the weights and the other factors.
///
/// T has the model's shape but for the number of samples n, and the result is n x k. What a sample's observed entries
/// do not determine is zero. It costs one MTTKRP.
template <Real S, TensorInput T>
Matrix<S> infer_scores(const CpModel<S>& model, const T& tensor, const ScoreOptions& options = {}) {
  return detail::erased::infer_scores(model, detail::tensor_source(tensor), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/infer_scores-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
