#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/detail/sparse_source.hpp>
#include <latent/core/fields.hpp>
#include <latent/core/run.hpp>
#include <latent/topics/model.hpp>
#include <utility>

namespace latent {

struct TopicPolishOptions {
  Index max_iterations = 200;
  /// Stop when a pass moves less than this share of the tokens to another topic, and less than the pass before.
  double tolerance = 0.005;
  Run run = {};
  LATENT_FIELDS(max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
TopicModel<S> polish_topics(const SparseSource<S>& counts, TopicModel<S> start, const TopicPolishOptions& options);

}  // namespace detail::erased

/// Stage 4 of `fit_topics`: improves the topics of `start` on a corpus (documents x V counts), under `start.priors`.
///
/// A local heuristic, with no guarantee of its own: a variant of zero-order collapsed variational Bayes for LDA
/// (Asuncion, Welling, Smyth, Teh 2009) that keeps nothing per token, so that a pass is a plain sum over documents.
/// Topics keep their order. A pass costs O(k nonzeros), in O((documents + V) k) memory.
template <SparseData Counts, Real S>
TopicModel<S> polish_topics(const Counts& counts, TopicModel<S> start, const TopicPolishOptions& options = {}) {
  return detail::erased::polish_topics(detail::SparseSource<S>(counts), std::move(start), options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/polish_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
