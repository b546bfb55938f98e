#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/topics/coherence.hpp>
#include <latent/topics/fit_topics.hpp>
#include <latent/topics/held_out_perplexity.hpp>
#include <latent/topics/model.hpp>
#include <vector>

namespace latent {

/// Read these together: a model can buy coherence with perplexity, or by repeating one good topic.
struct TopicScores {
  double npmi = 0;
  double diversity = 0;
  double perplexity = 0;
  LATENT_FIELDS(npmi, diversity, perplexity);
};

namespace detail::erased {

template <Real S>
TopicScores score_topics(const TopicModel<S>& model, const SparseSource<S>& training, const SparseSource<S>& held_out,
                         const Run& run);

}  // namespace detail::erased

/// Mean `topic_npmi` on the training documents, `topic_diversity` and `held_out_perplexity`.
template <Real S, SparseData Training, SparseData HeldOut>
TopicScores score_topics(const TopicModel<S>& model, const Training& training, const HeldOut& held_out,
                         const Run& run = {}) {
  return detail::erased::score_topics(model, detail::SparseSource<S>(training), detail::SparseSource<S>(held_out), run);
}

template <Real S>
struct ScoredTopicModel {
  TopicModel<S> model = {};
  TopicScores scores = {};
  LATENT_FIELDS(model, scores);
};

namespace detail::erased {

template <Real S>
std::vector<ScoredTopicModel<S>> compare_topic_counts(const SparseSource<S>& training, const SparseSource<S>& held_out,
                                                      const std::vector<Index>& ks, const TopicOptions& options);

}  // namespace detail::erased

/// Fits and scores a model for each number of topics in `ks`, in that order, all from one embedding of the words.
/// If it is cancelled, the list ends with the model that was being fitted.
template <SparseData Training, SparseData HeldOut>
std::vector<ScoredTopicModel<ScalarOf<Training>>> compare_topic_counts(const Training& training,
                                                                       const HeldOut& held_out,
                                                                       const std::vector<Index>& ks,
                                                                       const TopicOptions& options = {}) {
  return detail::erased::compare_topic_counts(detail::SparseSource<ScalarOf<Training>>(training),
                                              detail::SparseSource<ScalarOf<Training>>(held_out), ks, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/compare_topic_counts-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
