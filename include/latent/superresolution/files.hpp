#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/superresolution/fit_point_sources.hpp>
#include <latent/superresolution/fit_sinusoids.hpp>

/// Saving and loading, as `save_model` and `load_model` do. All are templates, so that only their callers compile them.
namespace latent {

template <std::same_as<PointSources> Model = PointSources>
void save_point_sources(const std::filesystem::path& folder, const Model& model) {
  save_model(folder, model);
}

template <std::same_as<PointSources> Model = PointSources>
Model load_point_sources(const std::filesystem::path& folder) {
  return load_model<Model>(folder);
}

template <std::same_as<Sinusoids> Model = Sinusoids>
void save_sinusoids(const std::filesystem::path& folder, const Model& model) {
  save_model(folder, model);
}

template <std::same_as<Sinusoids> Model = Sinusoids>
Model load_sinusoids(const std::filesystem::path& folder) {
  return load_model<Model>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
