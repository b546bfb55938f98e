#pragma once

#include <cmath>
#include <latent/core/detail/pick_rows.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/solve.hpp>
#include <latent/linalg/products.hpp>
#include <limits>
#include <utility>

namespace latent::detail {

/// A mean and a covariance, with the map that whitens rows by them.
struct Ellipsoid {
  Ellipsoid(RowVector<double> centre, Matrix<double> spread) : mean(std::move(centre)), covariance(std::move(spread)) {
    // Where the covariance is singular, any departure from it then counts as far.

    Matrix<double> floored = covariance;
    floored.diagonal() =
        (1 + 1e-9) * covariance.diagonal().cwiseMax(1e-24 * mean.transpose().cwiseAbs2()).cwiseMax(1e-200);
    whitener = inverse_cholesky(floored).transpose();
  }

  static Ellipsoid of(const Workers& workers, Matrix<double> rows) {
    const RowVector<double> mean = rows.colwise().mean();
    rows.rowwise() -= mean;
    return {mean, gram(workers, rows) / static_cast<double>(rows.rows())};
  }

  [[nodiscard]] Matrix<double> whiten(const Workers& workers, Matrix<double> rows) const {
    rows.rowwise() -= mean;
    return product(workers, rows, whitener);
  }

  /// Mahalanobis's. What overflows gets the largest that float can hold.
  [[nodiscard]] Vector<double> distances(const Workers& workers, const Matrix<double>& rows) const {
    Vector<double> lengths = whiten(workers, rows).rowwise().norm();
    for (double& length : lengths) length = std::fmin(length, std::numeric_limits<float>::max());
    return lengths;
  }

  [[nodiscard]] double log_volume() const { return -whitener.diagonal().array().log().sum(); }

  RowVector<double> mean;
  Matrix<double> covariance;
  Matrix<double> whitener;
};

/// All the rows in a picker's frame. Those that overflow there are as far out as is safe.
inline Matrix<double> all_rows(const DenseReader& x) {
  return x.map(all_indices(x.rows()), x.cols(),
               [](const Matrix<double>& rows, Index) { return Matrix<double>(rows.cwiseMax(-1e130).cwiseMin(1e130)); });
}

}  // namespace latent::detail
