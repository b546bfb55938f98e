#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/noisy_or/model.hpp>
#include <vector>

namespace latent {

struct NextFinding {
  Index finding = 0;
  /// That it is present.
  double probability = 0;
  /// What observing it is expected to tell about the set of active causes, in bits.
  double information = 0;
  LATENT_FIELDS(finding, probability, information);
};

/// The unobserved findings, the most informative first, from `gibbs_posterior`'s joint samples for the same evidence.
///
/// The mutual information of a finding and the causes is its entropy, less its mean entropy once they are known. Each
/// sample costs its causes' degrees.
template <Real S>
std::vector<NextFinding> rank_findings(const NoisyOr<S>& net, const Evidence& evidence, const SparseMatrix<S>& samples);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/rank_findings-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
