#pragma once

#include <algorithm>
#include <functional>
#include <latent/linalg/top_eigenpairs.hpp>

namespace latent::detail {

/// A matrix known only by its action on blocks of columns.
struct RectangularOperator {
  Index rows = 0;
  Index cols = 0;
  std::function<Matrix<double>(const Matrix<double>&, bool transposed)> times = {};
};

/// The matrix is about left diag(values) right'.
struct SingularTriplets {
  Matrix<double> left = {};
  Vector<double> values = {};
  Matrix<double> right = {};
  EigenReport report = {};
};

/// 0 stands for the inverse of a value that is only rounding.
inline Vector<double> pseudo_inverses(const Vector<double>& values) {
  return (values.array() > 1e-7 * values.maxCoeff()).select(values.cwiseInverse(), 0);
}

/// At most k of them, from the eigenpairs of A' A.
inline SingularTriplets top_singular_triplets(const Workers& workers, const RectangularOperator& a, Index k,
                                              const EigenOptions& options) {
  const auto square = [&](const Matrix<double>& block) { return a.times(a.times(block, false), true); };
  const Eigenpairs<double> top =
      top_eigenpairs<double>(workers, {a.cols, square}, std::min({k, a.rows, a.cols}), options);
  const Vector<double> values = top.values.cwiseMax(0).cwiseSqrt();
  return {a.times(top.vectors, false) * pseudo_inverses(values).asDiagonal(), values, top.vectors, top.report};
}

}  // namespace latent::detail
