#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/dense_source.hpp>
#include <latent/dictionary/correlation_graph_start.hpp>
#include <latent/dictionary/er_spud.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/dictionary/pairwise_start.hpp>
#include <latent/dictionary/sparse_encode.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Dictionary<S> fit_dictionary(const DenseSource& x, Index atom_count, Index sparsity, const DictionaryOptions& options);

}  // namespace detail::erased

/// `atom_count` unit atoms A, such that each row of X (n x d) is near a sum of `sparsity` of them: X is about C A.
///
/// The start is `pairwise_start`, unless random signals code better; small problems get several starts. Then coding and
/// updating alternate. Near the true atoms that converges geometrically, if they are incoherent and the codes are
/// random and sparse (Agarwal et al. 2014; Arora, Ge, Ma, Moitra 2015). Replacing and folding atoms, and giving less
/// weight to signals that the coder got wrong, are heuristics. A round costs O(b m (d + sparsity^2) + m^3) for a batch
/// of b signals, and memory is O(b d + m^2). A last update reads all the signals, a batch at a time. There are at most
/// 4,096 atoms.
template <DenseData Data>
Dictionary<ScalarOf<Data>> fit_dictionary(const Data& x, Index atom_count, Index sparsity,
                                          const DictionaryOptions& options = {}) {
  return detail::erased::fit_dictionary<ScalarOf<Data>>(detail::DenseSource(x), atom_count, sparsity, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/dictionary/detail/fit_dictionary-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
