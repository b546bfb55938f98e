#pragma once

#include <algorithm>
#include <latent/noisy_or/model.hpp>

namespace latent::detail {

/// A network while it is learned. The leaks are the weights of a last cause that is always on.
struct Estimate {
  /// Estimates stay this far from 0 and 1, which EM could never leave.
  static constexpr double margin = 1e-7;

  Estimate(Index cause_count, Index findings)
      : priors(Vector<double>::Zero(cause_count)), weights(Matrix<double>::Zero(cause_count + 1, findings)) {}

  [[nodiscard]] Index causes() const { return priors.size(); }
  [[nodiscard]] Index findings() const { return weights.cols(); }

  [[nodiscard]] double squared_distance(const Estimate& other) const {
    return (priors - other.priors).squaredNorm() + (weights - other.weights).squaredNorm();
  }

  static double inside(double probability) { return std::clamp(probability, margin, 1 - margin); }

  template <Real S>
  [[nodiscard]] NoisyOr<S> network() const {
    return {priors, Vector<double>(weights.row(causes())), Matrix<double>(weights.topRows(causes()))};
  }

  Vector<double> priors;
  /// Exactly 0 where there is no edge.
  Matrix<double> weights;
};

}  // namespace latent::detail
