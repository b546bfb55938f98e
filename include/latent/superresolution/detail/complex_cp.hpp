#pragma once

#include <array>
#include <latent/core/random.hpp>
#include <latent/linalg/detail/complex.hpp>
#include <latent/linalg/symmetric_eigen.hpp>
#include <latent/superresolution/detail/complex_eigen.hpp>

/// CP decomposition of a small complex tensor of order 3.
namespace latent::detail {

class ComplexCube {
 public:
  using Factors = std::array<ComplexMatrix, 3>;

  /// The first index of `values` is the fastest.
  ComplexCube(const ComplexVector& values, const std::array<Index, 3>& shape) : shape_(shape) {
    // Transposing an unfolding moves its mode to the end.
    ComplexMatrix turned = values;
    for (Index mode = 0; mode < 3; ++mode) {
      turned = fibres_[mode] = ComplexMatrix::Map(turned.data(), shape[mode], values.size() / shape[mode]).transpose();
    }
  }

  /// The squared singular values of an unfolding, each twice, and its left singular vectors in real form.
  [[nodiscard]] Eigenpairs<double> spectrum(Index mode) const {
    const ComplexMatrix gram = complex_product(fibres_[mode].transpose(), fibres_[mode].conjugate());
    const ComplexMatrix units = as_complex(Matrix<double>::Identity(2 * shape_[mode], 2 * shape_[mode]));
    return eigenpairs(as_real(complex_product(gram, units)));
  }

  /// Jennrich's algorithm. Two random mixtures of the slices are A D1 B' and A D2 B', whose ratio has A's columns as
  /// its eigenvectors. The first two modes must have at least k indices.
  [[nodiscard]] Factors pencil(Index k, Random& random) const {
    const ComplexMatrix left = leading_basis(as_complex(spectrum(0).vectors.leftCols(2 * k)), k);
    const ComplexMatrix right = leading_basis(as_complex(spectrum(1).vectors.leftCols(2 * k)), k);
    const auto mixture = [&] {
      const ComplexMatrix slice = complex_product(fibres_[2], as_complex(random.normal_matrix(2 * shape_[2], 1)));
      const ComplexMatrix square = ComplexMatrix::Map(slice.data(), shape_[0], shape_[1]);
      return complex_product(complex_product(left.adjoint(), square), right.conjugate());
    };
    const ComplexMatrix first = mixture();
    const ComplexMatrix ratio = least_squares(first.transpose(), mixture().transpose()).transpose();
    const ComplexMatrix a = complex_eigen(ratio).vectors;
    Factors factors{complex_product(left, a), complex_product(right, least_squares(a, first).transpose())};
    solve_for(2, factors);
    return factors;
  }

  /// One sweep of alternating least squares. Returns the residual.
  double sweep(Factors& factors) const {
    solve_for(0, factors);
    solve_for(1, factors);
    return (fibres_[2] - complex_product(solve_for(2, factors), factors[2].transpose())).norm();
  }

 private:
  /// Returns the Khatri-Rao product of the other factors.
  ComplexMatrix solve_for(Index mode, Factors& factors) const {
    const ComplexMatrix& fast = factors[(mode + 1) % 3];
    const ComplexMatrix& slow = factors[(mode + 2) % 3];
    ComplexMatrix design(fast.rows() * slow.rows(), fast.cols());
    for (Index j = 0; j < design.cols(); ++j) {
      for (Index i = 0; i < slow.rows(); ++i)
        design.col(j).segment(i * fast.rows(), fast.rows()) = slow(i, j) * fast.col(j);
    }
    const ComplexMatrix adjoint = design.adjoint();
    factors[mode] =
        least_squares(complex_product(adjoint, design), complex_product(adjoint, fibres_[mode])).transpose();
    return design;
  }

  std::array<Index, 3> shape_;
  /// For each mode, a column for each of its indices.
  std::array<ComplexMatrix, 3> fibres_;
};

}  // namespace latent::detail
