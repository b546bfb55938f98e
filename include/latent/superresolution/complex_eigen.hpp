#pragma once

#include <Eigen/Eigenvalues>
#include <latent/linalg/complex.hpp>

namespace latent::detail {

struct ComplexEigenpairs {
  ComplexVector values = {};
  ComplexMatrix vectors = {};
};

/// Of a small square matrix, in no order. O(n^3).
inline ComplexEigenpairs complex_eigen(const ComplexMatrix& a) {
  const Eigen::ComplexEigenSolver<ComplexMatrix> solver(a);
  if (solver.info() == Eigen::Success) return {solver.eigenvalues(), solver.eigenvectors()};
  return {a.diagonal(), ComplexMatrix::Identity(a.rows(), a.rows())};
}

}  // namespace latent::detail
