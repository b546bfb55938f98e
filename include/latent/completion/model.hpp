#pragma once

#include <cmath>
#include <latent/core/checks.hpp>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>

namespace latent {

/// `residual` is the root mean square error on the observed entries, or for one-bit data their mean log-loss.
struct CompletionReport : Report {
  /// The same on held-out entries, if the ridge was chosen by validation.
  double validation_error = 0;
  /// Whether the entries were reweighted to undo an uneven pattern.
  bool reweighted = false;
};

/// Entry (i, j) is mean + row_biases[i] + column_biases[j] + the dot product of their rows of the factors.
template <Real S>
struct CompletedMatrix {
  /// Rows x rank and columns x rank.
  Matrix<S> row_factors = {};
  Matrix<S> column_factors = {};
  Vector<S> row_biases = {};
  Vector<S> column_biases = {};
  double mean = 0;
  /// What multiplied the factors' and the biases' squares in the loss. Without biases, the latter is negative.
  double ridge = 0;
  double bias_ridge = -1;
  CompletionReport report = {};

  [[nodiscard]] S predict(Index row, Index column) const {
    detail::require(0 <= row && row < row_factors.rows() && 0 <= column && column < column_factors.rows(),
                    "the entry (", row, ", ", column, ") is outside the ", row_factors.rows(), " x ",
                    column_factors.rows(), " matrix");
    return static_cast<S>(mean) + row_biases[row] + column_biases[column] +
           row_factors.row(row).dot(column_factors.row(column));
  }
};

namespace detail {

/// A model while it is fitted: in double, and in the observations' unit.
using LowRank = CompletedMatrix<double>;

/// The model of data that is `unit` times as large.
template <Real To, Real From>
CompletedMatrix<To> rescaled(const CompletedMatrix<From>& model, double unit) {
  const auto times = [](const auto& a, double factor) {
    return (factor * a.template cast<double>()).template cast<To>().eval();
  };
  CompletionReport report = model.report;
  report.residual *= unit;
  report.validation_error *= unit;
  return {times(model.row_factors, std::sqrt(unit)),
          times(model.column_factors, std::sqrt(unit)),
          times(model.row_biases, unit),
          times(model.column_biases, unit),
          unit * model.mean,
          unit * model.ridge,
          model.bias_ridge,
          report};
}

}  // namespace detail
}  // namespace latent
