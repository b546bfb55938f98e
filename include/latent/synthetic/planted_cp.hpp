#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <cstdint>
#include <latent/core/tensor.hpp>
#include <optional>
#include <vector>

namespace latent {

struct PlantedCpOptions {
  Shape shape = {20, 20, 20};
  Index rank = 5;
  /// One factor serves all modes, and the noise is symmetric too.
  bool symmetric = false;
  /// Entries are the magnitudes of Gaussian ones.
  bool nonnegative = false;
  /// The cosine between any two columns of a factor, which needs a rank within the shape. By default they are Gaussian.
  std::optional<double> cosine = {};
  /// Weights fall geometrically from this to 1.
  double weight_ratio = 1;
  /// The norm of the Gaussian noise, as a share of the clean tensor's.
  double noise = 0;
  std::int64_t seed = 0;
};

template <Real S>
struct PlantedCp {
  Tensor<S> tensor = {};
  Vector<S> weights = {};
  /// With columns of unit length.
  std::vector<Matrix<S>> factors = {};
};

/// A dense tensor with known CP components.
template <Real S = double>
PlantedCp<S> planted_cp(const PlantedCpOptions& options = {});

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/synthetic/detail/planted_cp-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
