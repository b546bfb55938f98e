#pragma once

#include <complex>
#include <latent/linalg/detail/gemm.hpp>

/// The little complex algebra that sums of exponentials need, on top of the real core.
namespace latent::detail {

template <class S>
using ByColumns = Eigen::Matrix<S, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;

using Complex = std::complex<double>;
using ComplexVector = Vector<Complex>;
/// By columns, since each is a signal.
using ComplexMatrix = ByColumns<Complex>;

/// Each complex column as a real one, with real and imaginary parts by turns. Lengths stay the same.
inline Matrix<double> as_real(const ComplexMatrix& a) {
  return ByColumns<double>::Map(reinterpret_cast<const double*>(a.data()), 2 * a.rows(), a.cols());
}

inline ComplexMatrix as_complex(const Matrix<double>& a) {
  ComplexMatrix z(a.rows() / 2, a.cols());
  ByColumns<double>::Map(reinterpret_cast<double*>(z.data()), a.rows(), a.cols()) = a;
  return z;
}

inline ComplexMatrix complex_product(const ComplexMatrix& a, const ComplexMatrix& b) {
  return as_complex(multiply(as_real(a), Matrix<double>(b.real())) +
                    multiply(as_real(Complex(0, 1) * a), Matrix<double>(b.imag())));
}

/// Takes a unit vector's part out of the columns from `first` on, and returns how much of it each had.
inline RowVector<Complex> project_out(const ComplexVector& unit, ComplexMatrix& a, Index first = 0) {
  RowVector<Complex> parts = RowVector<Complex>::Zero(a.cols());
  for (Index j = first; j < a.cols(); ++j) a.col(j) -= (parts[j] = unit.dot(a.col(j))) * unit;
  return parts;
}

/// k orthonormal columns that span the longest of A's: Gram-Schmidt with pivoting.
inline ComplexMatrix leading_basis(ComplexMatrix a, Index k) {
  ComplexMatrix basis(a.rows(), k);
  for (Index j = 0; j < k; ++j) {
    Index longest = 0;
    a.colwise().squaredNorm().maxCoeff(&longest);
    basis.col(j) = a.col(longest).normalized();
    project_out(basis.col(j), a);
  }
  return basis;
}

/// The X that minimises |A X - B|, by modified Gram-Schmidt. A column that depends on those before it gets 0.
inline ComplexMatrix least_squares(ComplexMatrix a, ComplexMatrix b) {
  const Index k = a.cols();
  const RowVector<double> squares = a.colwise().squaredNorm();
  ComplexMatrix triangle = ComplexMatrix::Zero(k, k);
  ComplexMatrix x = ComplexMatrix::Zero(k, b.cols());
  for (Index j = 0; j < k; ++j) {
    const double length = a.col(j).norm();
    if (!(length * length > 1e-26 * squares[j])) continue;
    const ComplexVector unit = a.col(j) / length;
    triangle.row(j) = project_out(unit, a, j + 1) / length;
    x.row(j) = project_out(unit, b) / length;
  }
  for (Index j = k - 1; j > 0; --j) {
    for (Index i = 0; i < j; ++i) x.row(i) -= triangle(i, j) * x.row(j);
  }
  return x;
}

}  // namespace latent::detail
