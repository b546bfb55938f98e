#pragma once

#include <algorithm>
#include <cmath>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/detail/kernels/rows.hpp>
#include <latent/linalg/operators.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/linalg/top_eigenpairs.hpp>
#include <latent/robust/detail/kept_rows.hpp>
#include <vector>

namespace latent::detail {

/// A linear map that the rows are seen through: a scale for each column, and then perhaps a matrix.
struct RowMap {
  Vector<double> scales = {};
  Matrix<double> matrix = {};

  /// The directions in the data that these columns stand for.
  [[nodiscard]] Matrix<double> back(const Matrix<double>& block) const {
    return scales.asDiagonal() * (matrix.size() > 0 ? multiply(matrix.transpose(), block) : block);
  }

  [[nodiscard]] Matrix<double> forth(Matrix<double> block) const {
    block = scales.asDiagonal() * block;
    return matrix.size() > 0 ? multiply(matrix, block) : block;
  }
};

/// The kept rows' top principal components through a map.
struct Components {
  /// d x k, in the data's coordinates.
  Matrix<double> directions = {};
  Vector<double> variances = {};
  /// The largest variance that is left out.
  double next = 0;
};

inline Components components_of(const KeptRows& kept, const RowMap& row_map, Index k, double tolerance = 0.02) {
  const SymmetricOperator<double> covariance{
      kept.data().cols(), [&](const Matrix<double>& block) { return row_map.forth(kept.apply(row_map.back(block))); }};
  const Workers quiet = kept.data().workers().quiet();
  const Eigenpairs<double> top = top_eigenpairs(quiet, covariance, k, {.tolerance = tolerance, .max_passes = 30});
  return {row_map.back(top.vectors), top.values.cwiseMax(0), std::max(0.0, top.report.next_value)};
}

/// For each picked row less the centre: its projections on the directions, and last its length.
inline Matrix<double> project(const DenseReader& x, const std::vector<Index>& picked, const RowVector<double>& centre,
                              const Matrix<double>& directions) {
  return x.map(picked, directions.cols() + 1, [&](Matrix<double>& rows, Index) {
    Matrix<double> result = Matrix<double>::Zero(rows.rows(), directions.cols() + 1);
    const Index d = rows.cols();
    for (Index i = 0; i < rows.rows(); ++i) add_scaled(-1.0, centre.data(), row_of(rows, i), d);
    for (Index i = 0; i < rows.rows(); ++i)
      result(i, directions.cols()) = std::sqrt(dot(row_of(rows, i), row_of(rows, i), d));
    add_product(result.leftCols(directions.cols()), 1, rows, directions);
    return result;
  });
}

}  // namespace latent::detail
