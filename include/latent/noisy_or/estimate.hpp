#pragma once

#include <algorithm>
#include <latent/core/report.hpp>
#include <latent/noisy_or/model.hpp>

namespace latent {

/// From findings alone, `residual` is the most that two findings' dependence differs from the network's, in standard
/// errors. From logs, it is the last step's largest change of a parameter.
template <Real S>
struct NoisyOrFit {
  NoisyOr<S> network = {};
  Report report = {};
};

namespace detail {

inline void check_learning_size(Index causes, Index findings) {
  require((causes + 1) * findings <= 1 << 24, "there are ", causes, " causes and ", findings,
          " findings, but their product must be under 2^24 for learning");
}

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

/// 1 where there is an edge.
template <MatrixInput M>
Matrix<double> edge_pattern(const M& structure, Index findings) {
  check_columns("structure", structure.cols(), "findings", findings);
  check_learning_size(structure.rows(), findings);
  Matrix<double> pattern;
  pattern = structure.template cast<double>();
  check_block("structure", pattern, Sign::nonnegative, 0);
  for (Index e = 0; e < pattern.size(); ++e) pattern(e) = pattern(e) > 0 ? 1 : 0;
  return pattern;
}

}  // namespace detail
}  // namespace latent
