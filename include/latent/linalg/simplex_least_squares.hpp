#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/linkage.hpp>
#include <latent/linalg/detail/any_matrix.hpp>
#include <latent/linalg/nnls.hpp>

namespace latent {

namespace detail {

/// Simplex least squares from the vertices' Gram matrix, the overlaps X V' (overwritten) and the rows' squared norms.
///
/// On the simplex, x - w V = -w (V - x). That is homogeneous in w, so the minimiser is y / sum(y) for the y >= 0 that
/// minimises |y (V - x)|^2 + r (sum(y) - 1)^2, whatever r > 0 is: an ordinary nonnegative least-squares problem.
LATENT_LINKED Matrix<double> simplex_from_gram(const Workers& workers, const Matrix<double>& g, Matrix<double> overlaps,
                                               const Vector<double>& squared_norms);

LATENT_LINKED Matrix<double> simplex_least_squares(const Workers& workers, const AnyMatrix& x,
                                                   const Matrix<double>& vertices);

}  // namespace detail

namespace detail::erased {

template <Real S>
Matrix<S> simplex_least_squares(const AnyMatrix& x, const Matrix<double>& vertices, const Run& run);

}  // namespace detail::erased

/// The W (n x k) with nonnegative rows that sum to 1 that minimises |X - W V|, for X n x d and vertices V k x d.
///
/// Row i of W V is the point of the vertices' convex hull nearest to row i of X. Exact up to rounding; the vertices may
/// be dependent, and k may exceed d. Costs the product X V', and O(k s^2) for a row with s positive weights.
template <MatrixInput M, DenseInput Vertices>
Matrix<ScalarOf<M>> simplex_least_squares(const M& x, const Vertices& vertices, const Run& run = {}) {
  return detail::erased::simplex_least_squares<ScalarOf<M>>(*detail::any_matrix(x),
                                                            vertices.matrix().template cast<double>(), run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/simplex_least_squares-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
