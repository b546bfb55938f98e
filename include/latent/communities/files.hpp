#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/communities/fit_communities.hpp>
#include <latent/communities/fit_memberships.hpp>
#include <latent/io/model_files.hpp>

/// Saving and loading, as `save_model` and `load_model` do. All are templates, so that only their callers compile them.
namespace latent {

template <std::same_as<Communities> Model = Communities>
void save_communities(const std::filesystem::path& folder, const Model& model) {
  save_model(folder, model);
}

template <std::same_as<Communities> Model = Communities>
Model load_communities(const std::filesystem::path& folder) {
  return load_model<Model>(folder);
}

template <Real S>
void save_memberships(const std::filesystem::path& folder, const Memberships<S>& model) {
  save_model(folder, model);
}

template <Real S>
Memberships<S> load_memberships(const std::filesystem::path& folder) {
  return load_model<Memberships<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
