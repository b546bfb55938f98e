#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <latent/tensor/detail/target.hpp>
#include <limits>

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
  /// The highest rank at which generic components are unique, as far as it is known to be below what counting allows.
  double unique_rank = std::numeric_limits<double>::infinity();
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
  // Past this, the span of the slices across the longest mode has more members of rank one than the true ones.
  Shape others = facts.shape;
  std::ranges::sort(others);
  const auto longest = static_cast<double>(others.back());
  others.pop_back();
  double room = volume(others) - 1;
  for (const Index size : others) room -= static_cast<double>(size - 1);
  if (capacity.relies_on_uniqueness && room < longest)
    capacity.unique_rank = std::max(room, static_cast<double>(others.back()));
  return capacity;
}

inline Capacity symmetric_capacity(Index dimension, Index order, Index k) {
  const auto d = static_cast<double>(dimension);
  double entries = 1;
  for (Index i = 0; i < order; ++i) entries = entries * (d + static_cast<double>(i)) / static_cast<double>(i + 1);
  Capacity capacity{entries, static_cast<double>(k) * d, 2 * d * (1 + std::log(order))};
  // The few sizes at which counting misleads (Alexander, Hirschowitz 1995; Chiantini, Ottaviani, Vannieuwenhoven 2017).
  for (const auto& [size, degree, most] :
       {std::array<Index, 3>{3, 4, 4}, {4, 4, 7}, {5, 4, 13}, {5, 3, 6}, {6, 3, 8}, {3, 6, 8}}) {
    if (dimension == size && order == degree) capacity.unique_rank = static_cast<double>(most);
  }
  return capacity;
}

/// The residual of a fit that is exact but for rounding.
inline double exact_residual(const TensorFacts& facts) { return std::max(1e-9, 30 * facts.epsilon); }

/// The most that one component could gain from rounding errors, and from noise that leaves this |T - model|^2.
inline double noise_floor(const TensorFacts& facts, const Capacity& capacity, double squared_error) {
  const double variance = squared_error / std::max(1.0, capacity.entries - capacity.parameters);
  return variance * capacity.noise_gain + (1e-12 + std::pow(10 * facts.epsilon, 2)) * facts.squared_norm;
}

}  // namespace latent::detail
