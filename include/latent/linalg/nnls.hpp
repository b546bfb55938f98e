#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/products.hpp>

namespace latent {

namespace detail {

/// Nonnegative least squares from the basis's Gram matrix B B' and the overlaps X B', which it overwrites.
LATENT_LINKED Matrix<double> nnls_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps);

LATENT_LINKED Matrix<double> nnls(const Workers& workers, const AnyMatrix& x, const Matrix<double>& basis);

}  // namespace detail

namespace detail::erased {

template <Real S>
Matrix<S> nnls(const AnyMatrix& x, const Matrix<double>& basis, const Run& run);

}  // namespace detail::erased

/// Nonnegative least squares: the W >= 0 (n x k) that minimises |X - W B|, for X n x d and a basis B k x d.
///
/// Exact up to rounding, by Lawson and Hanson's method on the normal equations in double. B may have dependent rows;
/// then one of the minimisers is returned. Costs the product X B', and O(k s^2) for a row with s positive weights.
template <MatrixInput M, DenseInput Basis>
Matrix<ScalarOf<M>> nnls(const M& x, const Basis& basis, const Run& run = {}) {
  return detail::erased::nnls<ScalarOf<M>>(*detail::any_matrix(x), basis.matrix().template cast<double>(), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/nnls-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
