#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/word_embedding.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
WordEmbedding embed_words(const SparseSource<S>& counts, Index k, const Run& run);

}  // namespace detail::erased

/// Stage 1 of `fit_topics`: embeds the words of a corpus (documents x V counts) in k dimensions.
///
/// If documents draw their tokens independently from mixtures of k topics, the expected co-occurrence matrix has rank k
/// and a word's normalised row is a convex combination of k points, whatever the topics' correlations (Arora, Ge,
/// Moitra 2012). The rows are projected on the matrix's top eigenvectors, and it is never formed: each of about six
/// passes costs O(k nonzeros + V k^2).
template <SparseData Counts>
WordEmbedding embed_words(const Counts& counts, Index k, const Run& run = {}) {
  return detail::erased::embed_words(detail::SparseSource<ScalarOf<Counts>>(counts), k, run);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/embed_words-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
