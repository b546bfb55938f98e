#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/completion/model.hpp>
#include <latent/io/model_files.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_completed_matrix(const std::filesystem::path& folder, const CompletedMatrix<S>& model) {
  save_model(folder, model);
}

template <Real S>
CompletedMatrix<S> load_completed_matrix(const std::filesystem::path& folder) {
  return load_model<CompletedMatrix<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
