#pragma once

#include <algorithm>
#include <cmath>
#include <latent/tensor/target.hpp>

namespace latent::detail {

/// What a family of models can do with pure noise.
struct Capacity {
  /// The independent numbers in the data, and in the model.
  double entries = 0;
  double parameters = 0;
  /// A bound on the squared weight of the best rank-one fit to noise of unit variance.
  double noise_gain = 0;
  /// Whether only the tensor's own structure makes the components unique.
  bool relies_on_uniqueness = true;
};

inline Capacity cp_capacity(const TensorFacts& facts, Index rank, bool nonnegative) {
  const auto k = static_cast<double>(rank);
  Capacity capacity{.entries = facts.observed_entries, .parameters = k};
  for (const Index size : facts.shape) {
    capacity.parameters += k * static_cast<double>(size - 1);
    capacity.noise_gain += size > 1 ? std::sqrt(size) : 0;
  }
  capacity.noise_gain *= capacity.noise_gain;
  // A matrix has its singular vectors for an answer, and constraints can make up for a missing mode.
  const bool is_matrix = std::ranges::count_if(facts.shape, [](Index size) { return size > 1; }) < 3;
  if (is_matrix) capacity.parameters -= k * (k - 1);
  capacity.relies_on_uniqueness = !is_matrix && !nonnegative;
  return capacity;
}

inline Capacity symmetric_capacity(Index dimension, Index order, Index k) {
  const auto d = static_cast<double>(dimension);
  double entries = 1;
  for (Index i = 0; i < order; ++i) entries = entries * (d + static_cast<double>(i)) / static_cast<double>(i + 1);
  return {entries, static_cast<double>(k) * d, 2 * d * (1 + std::log(order))};
}

/// The residual of a fit that is exact but for rounding.
inline double exact_residual(const TensorFacts& facts) { return std::max(1e-9, 30 * facts.epsilon); }

/// The most that one component could gain from rounding errors, and from noise that leaves this |T - model|^2.
inline double noise_floor(const TensorFacts& facts, const Capacity& capacity, double squared_error) {
  const double variance = squared_error / std::max(1.0, capacity.entries - capacity.parameters);
  return variance * capacity.noise_gain + (1e-12 + std::pow(30 * facts.epsilon, 2)) * facts.squared_norm;
}

}  // namespace latent::detail
