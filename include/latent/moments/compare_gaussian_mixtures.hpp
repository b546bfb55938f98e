#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/moments/fit_gaussian_mixture.hpp>
#include <optional>
#include <vector>

namespace latent {

struct MixtureComparisonOptions {
  /// If empty, all three types are compared.
  std::optional<Covariance> covariance = {};
  Index max_components = 50;
  /// How many times each row counts. If empty, once.
  Vector<double> weights = {};
  std::optional<double> variance_floor = {};
  Run run = {};
  LATENT_FIELDS(covariance, max_components, weights, variance_floor, run);
};

struct MixtureScore {
  Index components = 0;
  Covariance covariance = Covariance::full;
  /// Lower is better. It is like BIC, but kinder to small clusters, and seldom gives heavy tails a component.
  double score = 0;
  /// No component is spare, and nearly all rows are in components that are large enough. Only such a fit can be chosen.
  bool is_sound = true;
  MixtureReport report = {};
  LATENT_FIELDS(components, covariance, score, is_sound, report);
};

template <Real S>
struct MixtureComparison {
  /// The sound fit of least score.
  GaussianMixture<S> model = {};
  /// Those that were tried, by their number of components.
  std::vector<MixtureScore> fits = {};
  LATENT_FIELDS(model, fits);
};

namespace detail::erased {

template <Real S>
MixtureComparison<S> compare_gaussian_mixtures(const DenseSource& x, const MixtureComparisonOptions& options);

}  // namespace detail::erased

/// Chooses a mixture's number of components and type of covariance. It tries O(log k) numbers.
template <DenseData Data>
MixtureComparison<ScalarOf<Data>> compare_gaussian_mixtures(const Data& x,
                                                            const MixtureComparisonOptions& options = {}) {
  return detail::erased::compare_gaussian_mixtures<ScalarOf<Data>>(detail::DenseSource(x), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/moments/detail/compare_gaussian_mixtures-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
