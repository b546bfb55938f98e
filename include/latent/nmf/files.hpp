#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/nmf/model.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_nmf(const std::filesystem::path& folder, const NmfModel<S>& model) {
  save_model(folder, model);
}

template <Real S>
NmfModel<S> load_nmf(const std::filesystem::path& folder) {
  return load_model<NmfModel<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
