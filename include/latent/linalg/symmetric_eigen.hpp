#pragma once

#include <Eigen/Eigenvalues>
#include <latent/core/report.hpp>
#include <latent/core/types.hpp>

namespace latent {

struct EigenReport : Report {
  /// A lower bound on the first eigenvalue that was not asked for, and usually a close one; 0 if none is left.
  double next_value = 0;
};

template <Real S>
struct Eigenpairs {
  /// Descending.
  Vector<double> values = {};
  /// Orthonormal columns.
  Matrix<S> vectors = {};
  EigenReport report = {};
};

/// All eigenpairs of a small symmetric matrix, read from its lower triangle. O(n^3).
inline Eigenpairs<double> symmetric_eigen(const Matrix<double>& a) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(a);
  Eigenpairs<double> pairs{solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
  if (solver.info() != Eigen::Success) pairs.report.flag(Status::iteration_limit, "the QR iteration did not converge");
  return pairs;
}

}  // namespace latent
