#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/noisy_or/model.hpp>
#include <vector>

namespace latent {

/// The logarithm of the probability that exactly the `active` causes are on, and that the evidence is as given. It is
/// minus infinity if that cannot be.
template <Real S>
double log_probability(const NoisyOr<S>& net, const std::vector<Index>& active, const Evidence& evidence = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/log_probability-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
