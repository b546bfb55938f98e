#pragma once

#include <functional>
#include <latent/linalg/symmetric_eigen.hpp>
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
LATENT_LINKED SingularTriplets top_singular_triplets(const Workers& workers, const RectangularOperator& a, Index k,
                                                     const EigenOptions& options);

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/top_singular_triplets-inl.hpp>
#endif
