#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/noisy_or/model.hpp>

namespace latent {

/// Writes priors.npy, leaks.npy and weights.mtx in a folder, all or none.
template <Real S>
void save_noisy_or(const std::filesystem::path& folder, const NoisyOr<S>& net);

template <Real S>
NoisyOr<S> load_noisy_or(const std::filesystem::path& folder);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/noisy_or/detail/network_files-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
