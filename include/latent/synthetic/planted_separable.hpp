#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/types.hpp>
#include <vector>

namespace latent {

struct PlantedSeparableOptions {
  Index rows = 500;
  Index columns = 50;
  Index components = 5;
  /// The Dirichlet concentration of a mixed row's weights, for each component.
  double concentration = 1;
  /// Each row is scaled by exp(brightness x a standard normal).
  double brightness = 0;
  /// The deviation of the Gaussian noise on each entry. The sum is clipped at zero.
  double noise = 0;
  std::int64_t seed = 0;
};

template <Real S>
struct PlantedSeparable {
  /// weights x components + noise.
  Matrix<S> data = {};
  Matrix<S> weights = {};
  /// Uniform in (0, 1).
  Matrix<S> components = {};
  /// The one pure row of each component.
  std::vector<Index> anchors = {};
};

/// A separable nonnegative matrix with known factors.
template <Real S = double>
PlantedSeparable<S> planted_separable(const PlantedSeparableOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_separable-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
