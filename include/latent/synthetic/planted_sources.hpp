#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/detail/linkage.hpp>
#include <latent/core/types.hpp>

namespace latent {

struct PlantedSourcesOptions {
  Index rows = 10000;
  Index dimension = 4;
  /// Laplace sources come first, then uniform ones. All have variance 1.
  Index laplace_sources = 2;
  Index uniform_sources = 2;
  /// The deviation of Gaussian noise with a random covariance, in the direction where it is greatest.
  double noise = 0;
  /// A longer sample with the same seed has the same directions.
  std::int64_t seed = 0;
};

struct PlantedSources {
  Matrix<double> data = {};
  /// The mixing directions: Gaussian rows, at unit length.
  Matrix<double> components = {};
};

/// A linear mixture of independent sources.
LATENT_LINKED PlantedSources planted_sources(const PlantedSourcesOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_sources-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
