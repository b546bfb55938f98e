#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <latent/core/fields.hpp>
#include <latent/topics/embed_words.hpp>
#include <latent/topics/model.hpp>
#include <latent/topics/polish_topics.hpp>

namespace latent {

struct MomentTopicOptions {
  /// The Dirichlet concentration of a document's proportions, summed over topics. With 0 each document has one topic.
  double alpha0 = 1;
  /// Without it, the result is the estimate that the guarantee covers.
  bool polish = true;
  double beta = TopicPriors{}.beta;
  Index max_iterations = TopicPolishOptions{}.max_iterations;
  double tolerance = TopicPolishOptions{}.tolerance;
  Run run = {};
  LATENT_FIELDS(alpha0, polish, beta, max_iterations, tolerance, run);
};

namespace detail::erased {

template <Real S>
TopicModel<S> fit_moment_topics(const SparseSource<S>& counts, Index k, const MomentTopicOptions& options);

}  // namespace detail::erased

/// Finds k topics by third moments, with no need for anchor words: LDA, or with `alpha0` = 0 a mixture of single
/// topics.
///
/// If the documents follow that model with this `alpha0` and the topics are linearly independent, the estimate
/// converges as 1 / sqrt(documents) (Anandkumar, Foster, Hsu, Kakade, Liu 2012). `polish_topics` follows, under alpha =
/// alpha0 / k, and is undone if it contradicts moments that fit the model well. The model has no `anchors`. Beside the
/// passes of `fit_topics`, it costs 2 k^3 operations for each document and word.
template <SparseData Counts>
TopicModel<ScalarOf<Counts>> fit_moment_topics(const Counts& counts, Index k, const MomentTopicOptions& options = {}) {
  return detail::erased::fit_moment_topics(detail::SparseSource<ScalarOf<Counts>>(counts), k, options);
}

}  // namespace latent

#ifndef LATENT_COMPILED
#include <latent/topics/detail/fit_moment_topics-inl.hpp>
#endif

#include <latent/core/detail/restore_macros.hpp>
