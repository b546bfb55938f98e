#pragma once

#include <latent/linalg/detail/complex.hpp>
#include <latent/linalg/detail/general_eigen.hpp>

namespace latent::detail {

struct ComplexEigenpairs {
  ComplexVector values = {};
  ComplexMatrix vectors = {};
};

/// Of a small square matrix, in no order. Where it lacks many vectors, the axes stand in for them. O(n^3).
///
/// As a real matrix of twice the size, A has its own eigenvalues and their conjugates. Lifted by more than its norm, it
/// has all of its own above the real axis, which tells them apart.
inline ComplexEigenpairs complex_eigen(const ComplexMatrix& a) {
  const Index n = a.rows();
  const Complex lift(0, 1.5 * a.norm() + 1e-300);
  const auto real = general_eigen(tabulate(2 * n, 2 * n, [&](Index i, Index j) {
    const Complex z = a(i / 2, j / 2) + (i / 2 == j / 2 ? lift : 0);
    return i % 2 == j % 2 ? z.real() : i % 2 == 1 ? z.imag() : -z.imag();
  }));
  const bool has_vectors = real && real->has_vectors();
  ComplexEigenpairs pairs{ComplexVector(n), ComplexMatrix(n, n)};
  for (Index j = 0; j < n; ++j) {
    pairs.values[j] = real ? real->values[2 * j] - lift : a(j, j);
    // The real form's vector is (v, -i v) for each entry v of A's.
    for (Index i = 0; i < n; ++i) {
      pairs.vectors(i, j) =
          has_vectors ? Complex(real->vectors(2 * i, 2 * j), real->vectors(2 * i, 2 * j + 1)) : Complex(i == j ? 1 : 0);
    }
    pairs.vectors.col(j) *= inverse_or_zero(pairs.vectors.col(j).norm());
  }
  return pairs;
}

}  // namespace latent::detail
