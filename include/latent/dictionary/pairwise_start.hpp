#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/dictionary/candidates.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
StartingAtoms<S> pairwise_start(const DenseSource& x, Index atom_count, const StartOptions& options);

}  // namespace detail::erased

/// Up to `atom_count` rough atoms of X (n x d), from pairs of signals (Arora, Ge, Ma, Moitra 2015).
///
/// If signals u and v share exactly one atom, it is near the top eigenvector of mean(<u,y> <v,y> y y'). The proof needs
/// incoherent atoms, independent coefficients and a sparsity below about sqrt(d). This is a variant that it does not
/// cover: the signals are whitened, the Gaussian part of the matrix is taken off, and after a few steps of power
/// iteration the vector takes the place of u and v. Candidates are ranked by their kurtosis. With p pairs it costs
/// O(p n d + d^3), on a sample of at most max(32,768, 128 atom_count) signals.
template <DenseData Data>
StartingAtoms<ScalarOf<Data>> pairwise_start(const Data& x, Index atom_count, const StartOptions& options = {}) {
  return detail::erased::pairwise_start<ScalarOf<Data>>(detail::DenseSource(x), atom_count, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/pairwise_start-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
