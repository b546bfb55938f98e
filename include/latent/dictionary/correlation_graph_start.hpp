#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/dictionary/candidates.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
StartingAtoms<S> correlation_graph_start(const DenseSource& x, Index atom_count, Index sparsity,
                                         const StartOptions& options);

}  // namespace detail::erased

/// Up to `atom_count` rough atoms of X (n x d), by clustering (Agarwal, Anandkumar, Netrapalli 2017).
///
/// Signals are joined if they are strongly correlated. If the two ends of an edge share exactly one atom, most of their
/// common neighbours hold it too, and it is near those signals' top singular vector. The proof needs incoherent atoms
/// and a sparsity below about d^(1/4). As a variant, each edge gets a threshold of its own, the vector is refined on
/// its own neighbours, and its singular value stands in for the test of a unique intersection. Only the rows of the
/// graph that are visited are computed: p pairs cost O(p n d) time and O(n d) memory, on a sample as in
/// `pairwise_start`.
template <DenseData Data>
StartingAtoms<ScalarOf<Data>> correlation_graph_start(const Data& x, Index atom_count, Index sparsity,
                                                      const StartOptions& options = {}) {
  return detail::erased::correlation_graph_start<ScalarOf<Data>>(detail::DenseSource(x), atom_count, sparsity, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/correlation_graph_start-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
