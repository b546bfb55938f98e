#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/dictionary/candidates.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
StartingAtoms<S> er_spud(const DenseSource& x, const StartOptions& options);

}  // namespace detail::erased

/// The d atoms of X = C A, for an invertible A (d x d) and a sparse C: ER-SpUD (Spielman, Wang, Wright 2012).
///
/// C's columns are the sparsest vectors in X's column space. Each is found by minimising |X w|_1 with <r, w> = 1, where
/// r is a sum of two signals less its part along the w found so far. Without noise the result is exact, for random
/// supports of up to about sqrt(d) atoms. This is the paper's projecting form, with reweighted least squares in place
/// of a linear program and `pairs_per_atom` sums tried for each atom; rows whose supports coincide are then solved
/// again. O(d^4), on a sample of 2,000 + 50 d signals; d is at most 128.
template <DenseData Data>
StartingAtoms<ScalarOf<Data>> er_spud(const Data& x, const StartOptions& options = {}) {
  return detail::erased::er_spud<ScalarOf<Data>>(detail::DenseSource(x), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/er_spud-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
