#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/noisy_or/estimate.hpp>
#include <latent/noisy_or/fit_noisy_or.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
NoisyOrFit<S> discover_noisy_or(const BinaryRows& findings, const NoisyOrOptions& options);

}  // namespace detail::erased

/// The causes, edges and parameters of a network, from findings alone (n x F, zeros and ones).
///
/// A cause is found if it has four findings of which no two share another cause, once those found earlier are removed
/// (Jernite, Halpern, Sontag 2013), and a prior below one half. The tests' thresholds are heuristics. The polish is
/// stochastic EM, which also adds and drops edges. It costs a few times as much as `fit_noisy_or`.
template <MatrixInput Findings>
NoisyOrFit<ScalarOf<Findings>> discover_noisy_or(const Findings& findings, const NoisyOrOptions& options = {}) {
  return detail::erased::discover_noisy_or<ScalarOf<Findings>>({"findings", findings, false}, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/discover_noisy_or-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
