#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/tensor/model.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_cp(const std::filesystem::path& folder, const CpModel<S>& model) {
  save_model(folder, model);
}

template <Real S>
CpModel<S> load_cp(const std::filesystem::path& folder) {
  return load_model<CpModel<S>>(folder);
}

template <Real S>
void save_symmetric_cp(const std::filesystem::path& folder, const SymmetricCpModel<S>& model) {
  save_model(folder, model);
}

template <Real S>
SymmetricCpModel<S> load_symmetric_cp(const std::filesystem::path& folder) {
  return load_model<SymmetricCpModel<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
