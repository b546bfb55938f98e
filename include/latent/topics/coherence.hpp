#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/top_words.hpp>

namespace latent {

namespace detail::erased {

template <Real S>
Vector<double> topic_npmi(const TopicModel<S>& model, const SparseSource<S>& counts, Index count, const Run& run);

}  // namespace detail::erased

/// Each topic's coherence, from -1 to 1: the mean normalised pointwise mutual information (Bouma 2009) over pairs of
/// its `count` likeliest words, where probabilities are shares of the documents in `counts`. A pair that never occurs
/// together scores -1, and one that is in every document 0. Costs one pass.
template <Real S, SparseData Counts>
Vector<double> topic_npmi(const TopicModel<S>& model, const Counts& counts, Index count = 10, const Run& run = {}) {
  return detail::erased::topic_npmi(model, detail::SparseSource<S>(counts), count, run);
}

/// The share of different words among all topics' `count` likeliest: 1 if no two topics have one in common.
template <Real S>
double topic_diversity(const TopicModel<S>& model, Index count = 10);

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/coherence-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
