#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/views.hpp>
#include <latent/core/workers.hpp>
#include <latent/linalg/products.hpp>

namespace latent {

/// An orthonormal basis for the part of span(X) that is orthogonal to the orthonormal columns of `against`.
///
/// X is n x b. Columns that depend on earlier ones to about sqrt(epsilon) are left out, so there may be fewer than b.
/// This is Cholesky QR, repeated until it changes little (Yamamoto et al. 2015): all GEMM, O(n b (b + columns)).
template <Real S>
Matrix<S> orthonormalize(const Workers& workers, Matrix<S> x, const DenseView<S>& against);

/// An orthonormal basis for span(X).
template <Real S>
Matrix<S> orthonormalize(const Workers& workers, Matrix<S> x) {
  const Matrix<S> nothing(x.rows(), 0);
  return orthonormalize(workers, std::move(x), detail::dense_view(nothing));
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/linalg/detail/orthonormalize-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
