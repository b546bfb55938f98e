#pragma once

#include <latent/core/checks.hpp>
#include <latent/core/types.hpp>
#include <latent/linalg/lanes.hpp>
#include <span>
#include <vector>

namespace latent {

/// The column-wise Kronecker product of A (m x k) and B (n x k): its row i n + j is A's row i times B's row j.
template <Real S>
LATENT_KERNEL Matrix<S> khatri_rao(const Matrix<S>& a, const Matrix<S>& b) {
  if (a.cols() != b.cols()) detail::check_columns("B", b.cols(), "A", a.cols());
  Matrix<S> product(a.rows() * b.rows(), a.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < b.rows(); ++j) product.row(i * b.rows() + j) = a.row(i).cwiseProduct(b.row(j));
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

/// The dot product of each column of A with the same column of B.
LATENT_KERNEL inline Vector<double> column_dots(const Matrix<double>& a, const Matrix<double>& b) {
  Vector<double> dots = Vector<double>::Zero(a.cols());
  for (Index i = 0; i < a.rows(); ++i) add_products(a.row(i).data(), b.row(i).data(), dots.data(), a.cols());
  return dots;
}

/// Scales columns to unit length and returns the lengths that they had. A zero column stays zero.
LATENT_KERNEL inline Vector<double> normalize_columns(Matrix<double>& a) {
  Vector<double> lengths = column_dots(a, a).cwiseSqrt();
  const RowVector<double> scales = (lengths.array() > 0).select(lengths.cwiseInverse(), 0).transpose();
  for (auto row : a.rowwise()) row.array() *= scales.array();
  return lengths;
}

}  // namespace detail
}  // namespace latent
