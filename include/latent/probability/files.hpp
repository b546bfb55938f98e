#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/probability/fit_probability_matrix.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_probability_matrix(const std::filesystem::path& folder, const ProbabilityMatrix<S>& model) {
  save_model(folder, model);
}

template <Real S>
ProbabilityMatrix<S> load_probability_matrix(const std::filesystem::path& folder) {
  return load_model<ProbabilityMatrix<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
