#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/dictionary/encode_options.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
SparseMatrix<S> sparse_encode(const DenseSource& x, const Matrix<double>& atoms, Index sparsity,
                              const EncodeOptions& options);

}  // namespace detail::erased

/// Codes C (n x m) with at most `sparsity` nonzeros in each row, such that C A is near X, for X n x d and atoms A m x
/// d.
///
/// Atoms need not be distinct or of unit length. If their largest |cosine| is below 1 / (2 sparsity - 1), OMP finds the
/// code of every signal that has one (Tropp 2004); on random atoms it mostly does so far beyond that. The lasso is
/// solved exactly, at a larger penalty where `sparsity` or `max_error` is reached first. Each signal costs
/// O(m (d + sparsity^2)), or O(m d sparsity) if it has gaps or m is over 4,096.
template <DenseData Data, DenseInput Atoms>
SparseMatrix<ScalarOf<Data>> sparse_encode(const Data& x, const Atoms& atoms, Index sparsity,
                                           const EncodeOptions& options = {}) {
  return detail::erased::sparse_encode<ScalarOf<Data>>(detail::DenseSource(x), atoms.matrix().template cast<double>(),
                                                       sparsity, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/sparse_encode-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
