#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/completion/model.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/sparse_tensor.hpp>
#include <latent/tensor/model.hpp>

namespace latent {

struct TensorCompletionOptions {
  /// The most starts. It stops at one that fits exactly, or once two agree on a good fit.
  Index starts = 8;
  Run run = {};
  LATENT_FIELDS(starts, run);
};

/// A CP model of the listed entries of a tensor of order 3 or more. Those not listed are unknown, not zero.
///
/// The start is from the unfoldings' Gram matrices, which find the factors' spans from about n^(order / 2) entries
/// (Montanari, Sun 2018), far fewer than completing an unfolding takes. The search from there is a heuristic.
/// `report.residual` is relative, over the listed entries. A sweep costs O(order entries rank^2).
template <Real S>
CpModel<S> complete_tensor(const SparseTensor<S>& observed, Index rank, const TensorCompletionOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/completion/detail/complete_tensor-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
