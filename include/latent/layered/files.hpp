#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/layered/model.hpp>

/// Saving and loading, as `save_model` and `load_model` do. All are templates, so that only their callers compile them.
namespace latent {

template <std::same_as<LayeredNet> Model = LayeredNet>
void save_layered_net(const std::filesystem::path& folder, const Model& model) {
  save_model(folder, model);
}

template <std::same_as<LayeredNet> Model = LayeredNet>
Model load_layered_net(const std::filesystem::path& folder) {
  return load_model<Model>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
