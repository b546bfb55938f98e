#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/errors.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/report.hpp>

namespace latent {

/// `residual` is the root mean square error on the observed entries, or for one-bit data their mean log-loss.
struct CompletionReport : Report {
  /// The same on held-out entries, if the ridge was chosen by validation.
  double validation_error = 0;
  /// Whether the entries were reweighted to undo an uneven pattern.
  bool reweighted = false;
  /// The observed values in ascending order, if they are as few as on a rating scale; otherwise empty.
  Vector<double> levels = {};
  LATENT_FIELDS_AFTER(Report, validation_error, reweighted, levels);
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
  /// Empty, unless each column was fitted in its own unit. Then its errors were divided by this, and rows have no
  /// biases.
  Vector<double> column_scales = {};
  LATENT_MODEL(completed_matrix, row_factors, column_factors, row_biases, column_biases, mean, ridge, bias_ridge,
               report, column_scales);

  [[nodiscard]] S predict(Index row, Index column) const {
    require(0 <= row && row < row_factors.rows() && 0 <= column && column < column_factors.rows(), "the entry (", row,
            ", ", column, ") is outside the ", row_factors.rows(), " x ", column_factors.rows(), " matrix");
    require(row_biases.size() == row_factors.rows() && column_biases.size() == column_factors.rows() &&
                row_factors.cols() == column_factors.cols(),
            "the model's factors and biases do not fit together");
    return static_cast<S>(mean) + row_biases[row] + column_biases[column] +
           row_factors.row(row).dot(column_factors.row(column));
  }
};

}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
