#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/moments/fit_ica.hpp>
#include <latent/moments/fit_multiview_mixture.hpp>
#include <latent/moments/gaussian_mixture.hpp>
#include <latent/moments/hmm.hpp>

/// Saving and loading, as `save_model` and `load_model` do. All are templates, so that only their callers compile them.
namespace latent {

template <Real S>
void save_gaussian_mixture(const std::filesystem::path& folder, const GaussianMixture<S>& model) {
  save_model(folder, model);
}

template <Real S>
GaussianMixture<S> load_gaussian_mixture(const std::filesystem::path& folder) {
  return load_model<GaussianMixture<S>>(folder);
}

template <std::same_as<Hmm> Model = Hmm>
void save_hmm(const std::filesystem::path& folder, const Model& model) {
  save_model(folder, model);
}

template <std::same_as<Hmm> Model = Hmm>
Model load_hmm(const std::filesystem::path& folder) {
  return load_model<Model>(folder);
}

template <Real S>
void save_ica(const std::filesystem::path& folder, const IcaModel<S>& model) {
  save_model(folder, model);
}

template <Real S>
IcaModel<S> load_ica(const std::filesystem::path& folder) {
  return load_model<IcaModel<S>>(folder);
}

template <Real S>
void save_multiview_mixture(const std::filesystem::path& folder, const MultiviewMixture<S>& model) {
  save_model(folder, model);
}

template <Real S>
MultiviewMixture<S> load_multiview_mixture(const std::filesystem::path& folder) {
  return load_model<MultiviewMixture<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
