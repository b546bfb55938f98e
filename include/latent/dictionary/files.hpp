#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/dictionary/model.hpp>
#include <latent/io/model_files.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_dictionary(const std::filesystem::path& folder, const Dictionary<S>& model) {
  save_model(folder, model);
}

template <Real S>
Dictionary<S> load_dictionary(const std::filesystem::path& folder) {
  return load_model<Dictionary<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
