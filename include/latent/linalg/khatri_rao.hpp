#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/lanes.hpp>
#include <latent/linalg/rows_and_columns.hpp>
#include <span>
#include <vector>

namespace latent {

/// The column-wise Kronecker product of A (m x k) and B (n x k): its row i n + j is A's row i times B's row j.
template <Real S>
LATENT_KERNEL Matrix<S> khatri_rao(const Matrix<S>& a, const Matrix<S>& b) {
  if (a.cols() != b.cols()) detail::check_columns("B", b.cols(), "A", a.cols());
  Matrix<S> product(a.rows() * b.rows(), a.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.rows(); ++j) {
      detail::set_products(detail::row_of(a, i), detail::row_of(b, j), detail::row_of(product, i * b.rows() + j),
                           a.cols());
    }
  }
  return product;
}

namespace detail {

/// One matrix for each mode of a tensor, with a column for each component.
using Factors = std::vector<Matrix<double>>;
using Modes = std::span<const Index>;

/// Of some modes' factors, the last one's index fastest. Of no modes it is a row of ones.
template <Real S>
Matrix<S> khatri_rao(const Factors& factors, Modes modes) {
  if (modes.empty()) return Matrix<S>::Ones(1, factors.front().cols());
  Matrix<S> product = factors[modes.front()].cast<S>();
  for (const Index mode : modes.subspan(1)) product = latent::khatri_rao<S>(product, factors[mode].cast<S>());
  return product;
}

}  // namespace detail
}  // namespace latent
