#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/embeddings/model.hpp>
#include <latent/io/model_files.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_word_vectors(const std::filesystem::path& folder, const WordVectors<S>& model) {
  save_model(folder, model);
}

template <Real S>
WordVectors<S> load_word_vectors(const std::filesystem::path& folder) {
  return load_model<WordVectors<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
