#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <filesystem>
#include <latent/io/model_files.hpp>
#include <latent/robust/robust_covariance.hpp>
#include <latent/robust/robust_mean.hpp>
#include <latent/robust/robust_regression.hpp>

/// Saving and loading, as `save_model` and `load_model` do.
namespace latent {

template <Real S>
void save_robust_covariance(const std::filesystem::path& folder, const RobustCovariance<S>& model) {
  save_model(folder, model);
}

template <Real S>
RobustCovariance<S> load_robust_covariance(const std::filesystem::path& folder) {
  return load_model<RobustCovariance<S>>(folder);
}

template <Real S>
void save_robust_mean(const std::filesystem::path& folder, const RobustMean<S>& model) {
  save_model(folder, model);
}

template <Real S>
RobustMean<S> load_robust_mean(const std::filesystem::path& folder) {
  return load_model<RobustMean<S>>(folder);
}

template <Real S>
void save_robust_regression(const std::filesystem::path& folder, const RobustRegression<S>& model) {
  save_model(folder, model);
}

template <Real S>
RobustRegression<S> load_robust_regression(const std::filesystem::path& folder) {
  return load_model<RobustRegression<S>>(folder);
}

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
