#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/noisy_or/model.hpp>

namespace latent {

/// A row for each case, with a 1 for each cause that is on and each finding that is present.
template <Real S>
struct SampledCases {
  SparseMatrix<S> causes = {};
  SparseMatrix<S> findings = {};
  LATENT_FIELDS(causes, findings);
};

/// Independent cases, by ancestral sampling. A longer sample with the same seed starts with the same cases.
template <Real S>
SampledCases<S> sample(const NoisyOr<S>& net, Index count, const Run& run = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/sample-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
