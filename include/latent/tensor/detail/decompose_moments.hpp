#pragma once

#include <algorithm>
#include <latent/linalg/detail/gemm.hpp>
#include <latent/linalg/khatri_rao.hpp>
#include <latent/linalg/whiten.hpp>
#include <latent/tensor/unwhiten.hpp>

/// The path from a mixture's second and third moments to its components, which its estimators share.
namespace latent::detail {

struct MomentFit : MomentComponents<double> {
  Report report = {};
};

/// From the whitening of M2 = sum w_j a_j a_j' and the tensor M3(W, W, W), for M3 = sum w_j a_j^3.
LATENT_LINKED MomentFit decompose_whitened(const Workers& workers, const Whitening<double>& whitening,
                                           const Tensor<double>& third);

/// From M2 (k x k) and M3 themselves.
LATENT_LINKED MomentFit decompose_moments(const Workers& workers, const Matrix<double>& second,
                                          const Tensor<double>& third);

/// The sum over columns i of a_i (x) b_i (x) c_i, added to a matrix with a row for each pair of rows of A and B.
inline void add_outer_products(const Matrix<double>& a, const Matrix<double>& b, const Matrix<double>& c,
                               Matrix<double>& sum) {
  const Matrix<double> c_rows = c.transpose();
  const Index group = divide_up(96, b.rows());
  for (Index i = 0; i < a.rows(); i += group) {
    const Matrix<double> pairs = latent::khatri_rao<double>(a.middleRows(i, std::min(group, a.rows() - i)), b);
    add_product(sum.middleRows(i * b.rows(), pairs.rows()), 1, pairs, c_rows);
  }
}

/// T(i, j, l) += scale (P(i, j, l) + P(j, l, i) + P(l, i, j)), where P is stored like T and symmetric in its first two.
inline void add_rotations(double scale, const Matrix<double>& p, Tensor<double>& t) {
  const Index k = t.shape()[0];
  const auto at = [&](Index i, Index j, Index l) { return p.data()[(i * k + j) * k + l]; };
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < k; ++j) {
      for (Index l = 0; l < k; ++l) t(i, j, l) += scale * (at(i, j, l) + at(j, l, i) + at(l, i, j));
    }
  }
}

/// The tensor S (x) v, as `add_rotations` takes it.
inline Matrix<double> outer_product(const Matrix<double>& s, const RowVector<double>& v) {
  return multiply(Matrix<double>::Map(s.data(), s.size(), 1), v);
}

}  // namespace latent::detail

#ifndef LATENT_COMPILED
#include <latent/tensor/detail/decompose_moments-inl.hpp>
#endif
